# Alert rules for the metrics of heapstats-micrometer. Name this file under rule_files.
groups:
  - name: heapstats
    rules:
      # It needs no "for": the monitor has already waited for as long as is safe.
      - alert: HeapStatsLeak
        expr: heapstats_leaking == 1
        labels:
          severity: warning
        annotations:
          summary: "The heap of {{ $labels.instance }} keeps growing."
          description: >-
            {{ range printf "sort_desc(heapstats_holder_growth_bytes_per_second{job=%q,instance=%q})" $labels.job $labels.instance | query -}}
            {{ .Labels.holder }} gains {{ .Value | humanize1024 }}B a second.
            {{ end -}}
            Its HeapStats page, and its log, have the path to what grows.

      - alert: HeapStatsHeapFullSoon
        expr: >
          (heapstats_heap_limit_bytes - heapstats_live_bytes + heapstats_soft_bytes)
          / heapstats_growth_bytes_per_second < 3600
          and heapstats_leaking == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "The heap of {{ $labels.instance }} will be full in {{ $value | humanizeDuration }}."

      - alert: HeapStatsHeapNearlyFull
        expr: (heapstats_live_bytes - heapstats_soft_bytes) / heapstats_heap_limit_bytes > 0.85
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "Live objects fill {{ $value | humanizePercentage }} of the heap of {{ $labels.instance }}."

      - alert: HeapStatsAlert
        expr: time() - heapstats_last_alert_seconds{kind!~"GROWTH|HEAP_THRESHOLD"} < 3600
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has raised a {{ $labels.kind }} alert within the last hour."

      - alert: HeapStatsBlind
        expr: heapstats_blind == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The monitor of {{ $labels.instance }} has stopped looking at the heap."
          description: "Its HeapStats page, and its log, say why."

      - alert: HeapStatsUnwatched
        expr: heapstats_snapshot_age_seconds > 6 * 3600
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }} has had no snapshot for {{ $value | humanizeDuration }}."
          description: "It may have no monitor."
