global:
  scrape_interval: 5s
  evaluation_interval: 5s
rule_files: [rules/*.yaml]
scrape_configs:
  - job_name: streamsent
    # The name gives every replica's address: try `up --scale streamsent=2`.
    dns_sd_configs:
      - {names: [streamsent], type: A, port: 9464, refresh_interval: 5s}
