// The answers of openapi.json, as far as the page reads them, and the library that has no global type.

declare const d3: typeof import("d3-hierarchy");

interface Loader {
  id: number;
  className: string;
  name: string;
}
interface Class {
  id: number;
  displayName: string;
  loader: Loader;
}
interface Row extends Class {
  instances: number;
  bytes: number;
}
interface Trace {
  count: number;
  root: string;
  field: string | null;
  retainedBytes: number;
  text: string;
}
interface Group {
  name: string;
  retainedBytes: number;
  children: Group[];
}
interface Site {
  bytes: number;
  frames: string[];
}
interface Holding {
  name: string;
  field: string | null;
  bytes: number;
  instances: number;
  classes: Row[];
  trace: Trace;
  allocationSites: Site[];
}
interface Bar {
  name: string;
  isField: boolean;
  bytes: number;
  bytesGained: number;
  children: Bar[];
}
interface Finding {
  level: string;
  kind: string;
  time: string | null;
  headline: string;
  detail: string;
  class: Class | null;
  field: string | null;
  evidence: string;
}
interface Run {
  id: string;
  hasDied: boolean;
  fate: string;
}
interface Alert extends Happening {
  className: string | null;
  holder: string | null;
}
interface Happening {
  grown?: Holding[];
  endedAt?: string | null;
  isProvisional?: boolean;
  kind: string;
  time: string;
  text: string;
}
interface Reference {
  class: Class;
  count: number;
  bytes: number;
}
interface Pauses {
  snapshot: number;
  references: number;
  profile: number;
  graph: number;
}
interface Point {
  id: number;
  scope: string;
  totalBytes: number;
  bytes: number[];
}

interface GraphFacts {
  id: number;
  earlier: number | null;
  totalInstances: number;
  totalBytes: number;
  idleMillis: number | null;
  warnings: string[];
}
interface GraphObject {
  id: number;
  className: string;
  words: string;
  via: string | null;
  bytes: number;
  retainedBytes: number;
  dominated: number;
}
interface Total {
  name: string;
  instances: number;
  bytes: number;
  retainedBytes: number;
}

interface Answers {
  status: {
    live: boolean;
    runId: string | null;
    runs: Run[];
    latest: number | null;
    latestProfile: number | null;
    maxHeapBytes: number;
    hasGraph: boolean;
    graphTakenAt: string | null;
    explorer: GraphFacts | null;
    hasReferences: boolean;
    tracedClasses: number[];
    tracedLoaders: number[];
    expectedPauseMillis: Pauses | null;
    limitations: string[];
    verdict: Finding & { others: Finding[] };
  };
  saved: { at: string; leftOut: string[] };
  history: { classes: Class[]; snapshots: Point[] };
  growth: {
    growing: {
      name: string;
      isHolder: boolean;
      field: string | null;
      class: Class;
      classes: Row[];
      bytesPerMinute: number;
      bytesGained: number;
      heldAt: string | null;
      holders: string[];
      traces: Trace[];
      allocationSites: Site[];
    }[];
  };
  profiles: {
    holders: { name: string; field: string | null; isGrowing: boolean }[];
    profiles: { id: number; totalBytes: number; bytes: number[] }[];
  };
  profile: {
    id: number;
    since: number | null;
    engine: string;
    pauseMillis: number;
    totalInstances: number;
    totalBytes: number;
    unplacedBytes: number;
    warnings: string[];
    omitted: number;
    holdings: Holding[];
    flame: Bar;
  };
  snapshot: {
    id: number;
    jvm: { version: string; collector: string };
    scope: string;
    engine: string;
    pauseMillis: number;
    totalInstances: number;
    totalBytes: number;
    classes: Row[];
  };
  diff: { totalInstances: number; totalBytes: number; warnings: string[]; omitted: number; classes: Row[] };
  references: { id: number; instances: number; from: Reference[] };
  paths: { takenAt: string; traces: Trace[] };
  suspects: { takenAt: string; gaps: string[]; suspects: { trace: Trace; contents: Row[] }[]; tree: Group };
  loaders: {
    id: number;
    omitted: number;
    loaders: {
      loader: Loader;
      parent: Loader | null;
      firstSeen: string;
      classCount: number;
      unloadedClassCount: number;
      bytes: number;
    }[];
  };
  objects: { length: number; objects: GraphObject[] };
  object: { object: GraphObject; trace: Trace };
  "instance-paths": Answers["paths"];
  totals: { omitted: number; totals: Total[] };
  waste: { gap: string | null; waste: { headline: string; advice: string; trace: Trace }[] };
  unloaded: { classes: Class[] };
  alerts: { alerts: Alert[]; incidents: Happening[] };
}

/** The answers that the page has had of one JVM, as text by their routes, and the time of the last status. */
interface Received {
  runId: string | null | undefined;
  at: number;
  answers: Map<string, string>;
}

interface Column<T> {
  title: string;
  /** What it sorts by. A number is aligned to the right. */
  value: (row: T) => number | string;
  show?: (row: T) => Node | string;
}
