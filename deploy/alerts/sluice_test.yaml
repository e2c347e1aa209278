# promtool test rules sluice_test.yaml
rule_files: [sluice.yaml]
tests:
  - name: a healthy instance raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="sluice"}', values: 1x30 }
      - { series: sluice_ready, values: 1x30 }
      - { series: sluice_reload_successful, values: 1x30 }
      - { series: 'sluice_events_total{kind="tool_result"}', values: 0+1000x30 }
      - { series: 'sluice_decisions_total{action="block",reason="threshold"}', values: 0+5x30 }
      - { series: 'sluice_errors_total{kind="store"}', values: 0x30 }
      - { series: 'sluice_lag_events{partition="0"}', values: 0 50000 0x28 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 2m, exp_samples: [] }
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }

  - name: events stop
    interval: 1m
    input_series:
      - { series: 'up{job="sluice"}', values: 1x60 }
      - { series: 'sluice_events_total{kind="tool_result"}', values: 0+1000x10 10000x49 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 15m, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 26m
        exp_samples: [{ labels: '{alertname="SluiceNoEvents"}', value: 1 }]

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="sluice"}', values: 0x30 }
      - { series: sluice_ready, values: 0x30 }
      - { series: sluice_relay_ready, values: 0x30 }
      - { series: 'sluice_relay_lag_records{partition="0"}', values: 50000x30 }
      - { series: sluice_reload_successful, values: 0x30 }
      - { series: 'sluice_events_total{kind="tool_result"}', values: 0+1000x30 }
      - { series: 'sluice_decisions_total{action="block",reason="threshold"}', values: 0+100x30 }
      - { series: 'sluice_decisions_total{action="deny",reason="canary"}', values: 0x25 1x4 }
      - { series: 'sluice_decisions_total{action="deny",reason="protected_file"}', values: 0x25 1x4 }
      - { series: 'sluice_decisions_total{action="error",reason="misplaced"}', values: 0x25 1x4 }
      - { series: 'sluice_decisions_total{action="error",reason="malformed"}', values: 0+1x30 }
      - { series: 'sluice_errors_total{kind="store"}', values: 0+1x30 }
      - { series: 'sluice_errors_total{kind="lost_events"}', values: 0x25 1x4 }
      - { series: 'sluice_lag_events{partition="0"}', values: 50000x30 }
      - { series: 'sluice_http_refusals_total{reason="unauthorized"}', values: 0+60x30 }
      - { series: 'sluice_http_request_seconds_bucket{le="1"}', values: 0+60x30 }
      - { series: 'sluice_http_request_seconds_bucket{le="+Inf"}', values: 0+60x30 }
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 30m
        exp_samples: [{ labels: "{}", value: 15 }]
