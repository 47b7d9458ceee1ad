# Ships hookpin's audit log. Run it as the user whose log it is, with
#   HOOKPIN_STATE  the state folder, usually ~/.local/state/hookpin
#   OTEL_DATA      a folder for the collector's own files
receivers:
  file_log:
    # The rotated files too, so that no line is lost while the collector is down.
    # It knows a file by its first bytes, so a renamed one is not sent again.
    include: ["${env:HOOKPIN_STATE}/audit*.jsonl"]
    start_at: beginning
    storage: file_storage
    include_file_name: false
    # An unfinished line waits for its end.
    force_flush_period: 0
    retry_on_failure:
      enabled: true
      max_elapsed_time: 0
    resource:
      service.name: hookpin
    operators:
      - type: json_parser
        parse_ints: true
        on_error: drop_quiet # a line that a full disk cut short
        timestamp:
          parse_from: attributes.time
          layout_type: gotime
          layout: "2006-01-02T15:04:05.000Z07:00"
      - type: severity_parser
        if: attributes.decision != nil and attributes.decision != ""
        parse_from: attributes.decision
        mapping:
          info: [allow, approve]
          warn: [ask, deny]

exporters:
  # Put your backend's exporter here.
  file:
    path: ${env:OTEL_DATA}/shipped.jsonl
    append: true

extensions:
  file_storage: # remembers how far each file has been read
    directory: ${env:OTEL_DATA}

service:
  extensions: [file_storage]
  telemetry:
    metrics:
      level: none # opens no port
  pipelines:
    logs:
      receivers: [file_log]
      exporters: [file]
