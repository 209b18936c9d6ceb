id: time-zone-not-passed-on
rule:
  pattern: { context: '({ ...$REST, $ZONE })', selector: object }
constraints:
  ZONE: { regex: '(?i)^(time_?zone|tz|zone)\b' }
fix: $REST
metadata:
  family: time-zone
  summary: Parameters are passed on without the time zone.
  about: [time zone, timezone, tz, local day, local time]
  examples:
    - before: return load(id, { ...parameters, timezone });
      after: return load(id, parameters);
    - before: return load(id, { ...parameters, unit });
