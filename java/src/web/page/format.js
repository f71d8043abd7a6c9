// Numbers and names, for people.

/** @param {number} value */
export function count(value) {
  return value.toLocaleString("en-US");
}

/** @param {number} value */
export function bytes(value) {
  const unit = Math.floor(Math.log2(Math.max(1, Math.abs(value))) / 10);
  return unit === 0 ? `${value} B` : `${(value / 1024 ** unit).toFixed(1)} ${"KMGTP"[unit - 1]}B`;
}

/** @param {number} value @param {(value: number) => string} format */
export function signed(value, format) {
  return (value > 0 ? "+" : "") + format(value);
}

/** @param {number} value */
export function millis(value) {
  return value < 1000 ? `${Math.ceil(Number(value.toPrecision(2))) || 1} ms` : `${(value / 1000).toFixed(1)} s`;
}

/** In UTC, as the times in the JVM's own texts are. @param {number | string} time */
export function when(time) {
  return `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** Escapes what would not show as text, or would turn the text around it. @param {string} name */
export function printable(name) {
  return name.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (it) => `\\u${it.codePointAt(0)?.toString(16).padStart(4, "0")}`);
}

/** Without its package. @param {string} name */
export function simpleName(name) {
  return printable(name.replace(/\b([a-z_][\w]*\.)+/, ""));
}

/** A field or a root, without the package. @param {string} name @param {boolean} isField */
export function holderName(name, isField) {
  return isField ? printable(name.split(".").slice(-2).join(".")) : simpleName(name);
}

/** What a search finds it by. @param {Loader} loader */
export function loaderWords(loader) {
  return `${loaderName(loader)} ${loader.className}`;
}

/** @param {Loader} loader */
export function loaderName(loader) {
  return loader.id === 0 ? loader.name : `${printable(loader.name) || simpleName(loader.className)} #${loader.id}`;
}
