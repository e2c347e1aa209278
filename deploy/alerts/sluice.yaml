# Alert rules for Prometheus. They expect the scrape job to be named "sluice".
groups:
  - name: sluice-service
    rules:
      - alert: SluiceDown
        expr: up{job="sluice"} == 0 or absent(up{job="sluice"})
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Sluice cannot be scraped. Gateways that cannot reach it run only read-only tools.
      - alert: SluiceNotReady
        expr: sluice_ready == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Sluice cannot decide events. Its log names the cause, such as a full disk or lost brokers.
      - alert: SluiceNoEvents
        expr: sum(rate(sluice_events_total[10m])) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No event has arrived for 15 minutes. Agents may be running unscanned; check the producers and relays.
      - alert: SluiceRelayNotReady
        expr: sluice_relay_ready == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A relay is not in its consumer group, so its topic may not be scanned.
      - alert: SluiceRelayLagging
        expr: min_over_time(sluice_relay_lag_records[5m]) > 10000
        labels: { severity: warning }
        annotations:
          summary: A relay is falling behind its topic. Add relays.
      - alert: SluiceLostEvents
        expr: increase(sluice_errors_total{kind=~"unreadable_batch|lost_events|lost_state"}[10m]) > 0
        labels: { severity: critical }
        annotations:
          summary: Events or state were lost. The log names the partition or the file.
      - alert: SluiceFailing
        expr: increase(sluice_errors_total{kind!~"unreadable_batch|lost_events|lost_state|misplaced|reload"}[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Sluice keeps failing at the same thing. See its log.
      - alert: SluiceReloadRefused
        expr: sluice_reload_successful == 0
        labels: { severity: warning }
        annotations:
          summary: The new rules or settings are invalid. The old ones still apply, but a restart would fail.
      - alert: SluiceLagging
        expr: min_over_time(sluice_lag_events[5m]) > 10000
        labels: { severity: warning }
        annotations:
          summary: A partition is falling behind. Add instances, or look for one very busy session.
      - alert: SluiceSlow
        expr: histogram_quantile(0.99, rate(sluice_http_request_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One answer in a hundred takes more than 250 ms.
      - alert: SluiceRefusing
        expr: rate(sluice_http_refusals_total[5m]) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Requests are getting no decision, for a wrong token or for overload.

  - name: sluice-traffic
    rules:
      - alert: SluiceCanaryLeaked
        expr: sum(increase(sluice_decisions_total{reason="canary"}[10m])) > 0
        labels: { severity: critical }
        annotations:
          summary: An agent leaked its system context. `sluice status` names the session.
      - alert: SluiceProtectedFile
        expr: sum(increase(sluice_decisions_total{reason="protected_file"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: An agent tried to change a critical file. Run `sluice pins check` on its host.
      - alert: SluiceManyBlocks
        expr: >-
          sum(rate(sluice_decisions_total{action="block"}[10m])) / sum(rate(sluice_events_total[10m])) > 0.05
          and sum(increase(sluice_decisions_total{action="block"}[10m])) > 20
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of events are blocked, by an attack or a bad rule. See `sluice report --since 1h`.
      - alert: SluiceMisplacedEvents
        expr: sum(increase(sluice_decisions_total{reason="misplaced"}[10m])) > 0
        labels: { severity: critical }
        annotations:
          summary: A producer hashes keys differently. The log names the setting that would fit.
      - alert: SluiceUnreadableEvents
        expr: sum(rate(sluice_decisions_total{reason=~"malformed|too_large"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A sender keeps sending events that cannot be inspected, which restricts their sessions.
