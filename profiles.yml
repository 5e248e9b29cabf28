adherence:
  target: embedded
  outputs:
    embedded:
      type: duckdb
      # The plugin puts this file in ADHERENCE_OUTPUT/.work, and publishes from it after a good run.
      path: working.duckdb
      # Most of these wait: the plugin lets two SQL nodes and one Python model work at a time.
      threads: 16
      plugins:
        - module: adherence.refresh.plugin
          alias: adherence
    # A Spark on this machine, which `adherence spark` starts. docs/spark.md has a profile for a cluster.
    spark:
      type: spark
      method: session
      host: 127.0.0.1
      schema: adherence
      threads: 2
      server_side_parameters:
        spark.master: "{{ env_var('ADHERENCE_SPARK_MASTER', 'local[*]') }}"
        spark.driver.host: 127.0.0.1
        spark.driver.bindAddress: 127.0.0.1
        spark.driver.memory: "{{ env_var('ADHERENCE_SPARK_MEMORY', '4g') }}"
        spark.executorEnv.SPARK_LOCAL_IP: 127.0.0.1
        spark.ui.enabled: "false"
        spark.ui.showConsoleProgress: "false"
        spark.log.level: ERROR
        spark.sql.session.timeZone: UTC
        spark.sql.warehouse.dir: "{{ env_var('ADHERENCE_OUTPUT', 'output') }}/spark/tables"
        spark.hadoop.javax.jdo.option.ConnectionURL: "jdbc:derby:{{ env_var('ADHERENCE_OUTPUT', 'output') }}/spark/catalog;create=true"
        spark.driver.extraJavaOptions: -Dderby.stream.error.method=java.io.OutputStream.nullOutputStream
