name: adherence
version: 0.3.1
profile: adherence
require-dbt-version: [">=1.11.0", "<2.0.0"]

model-paths: [models, python_models]
test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false
  skip_nodes_if_on_run_start_fails: true
  indirect_selection: buildable

on-run-start: ["{{ adherence.start_refresh() }}"]
on-run-end: ["{{ adherence.finish_refresh(results) }}"]

seeds:
  adherence:
    +schema: seeds

models:
  adherence:
    # Python models, and the marts that unpack them, need this package's own DuckDB target.
    fits:
      +enabled: &embedded "{{ (target.name == 'embedded') | as_bool }}"
      +schema: fits
      +materialized: table
      +post-hook: "{{ adherence.raise_python_refusal() }}"

    staging:
      +schema: staging
      +materialized: "{{ 'view' if target.name == 'embedded' else 'table' }}"
      +post-hook: "{{ adherence.check_rejected_share() }}"

    intermediate:
      +schema: intermediate
      +materialized: table
      run: {+enabled: *embedded}

    marts:
      +schema: marts
      +materialized: table
      +contract: {enforced: true}
      quality:
        +tags: [quality]
      statistics:
        +enabled: *embedded
