# Deploys the flows to a process work pool named yingping. See docs/operating.md.
name: yingping

# The worker imports the installed package, so there is nothing to fetch.
pull: []

definitions:
  pool: &pool
    name: yingping
  # Workers run in a temporary folder, so this path must be absolute.
  parameters: &parameters
    workspace: "{{ $YINGPING_WORKSPACE }}"

deployments:
  - name: yingping
    entrypoint: flows.collect.collect
    work_pool: *pool
    parameters:
      <<: *parameters
      then_brief: true
    schedules:
      - cron: "0 3 * * *"
        timezone: Asia/Shanghai

  # Each collection ends with a brief. This one is for requests, and for a watched folder.
  - name: yingping
    entrypoint: flows.brief.brief
    work_pool: *pool
    parameters: *parameters
    schedules:
      - cron: "0 7 * * *"
        timezone: Asia/Shanghai

  - name: yingping
    entrypoint: flows.retrain.retrain
    work_pool: *pool
    parameters:
      <<: *parameters
      # As train.start_from = "current", unless yingping.toml sets it.
      continues: true
    schedules:
      - cron: "0 5 * * 1"
        timezone: Asia/Shanghai
