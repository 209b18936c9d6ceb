id: local-getter
rule:
  kind: property_identifier
  regex: ^[gs]etUTC(FullYear|Month|Date|Day|Hours|Minutes)$
  pattern: $NAME
transform:
  LOCAL: { replace: { source: $NAME, replace: UTC, by: '' } }
fix: $LOCAL
metadata:
  family: time-zone
  summary: A date is read or set in the server's zone instead of UTC.
  about: [UTC, time zone, timezone]
  examples:
    - before: return date.getUTCDay();
      after: return date.getDay();
