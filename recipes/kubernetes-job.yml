# Runs a suite on four pods. The last pod to finish merges the shards into the history, and writes
# one report. The Job fails if a shard does, or if a run is worse than its history.
#
# It needs Kubernetes 1.29 or later, an image from Containerfile with your scenarios in /suite,
# and a ReadWriteMany claim named soak-results. Start each night, one at a time, with:
#   kubectl create -f kubernetes-job.yml
# The report is then in the claim, as JOB/report. A pod that is killed outright leaves no shard,
# and so no report: bring the others together with `soak merge`.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: soak-
spec:
  completionMode: Indexed
  completions: 4 # the same as SHARDS
  parallelism: 4
  backoffLimitPerIndex: 0 # a leak is not tried again, and does not stop the other shards
  ttlSecondsAfterFinished: 604800
  template:
    spec:
      restartPolicy: Never
      activeDeadlineSeconds: 28800
      terminationGracePeriodSeconds: 120
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: soak
          image: registry.example.com/shop-soak:1
          workingDir: /work
          env:
            - {name: SHARDS, value: "4"}
            - {name: SUITE, value: /suite}
            - {name: RESULTS, value: /results}
            - {name: SOAK_CACHE, value: /work/cache}
            - name: JOB
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/job-name']
          command: [bash, -euc]
          args:
            - |
              night=$RESULTS/$JOB shard=$((JOB_COMPLETION_INDEX + 1)) code=0
              mkdir -p "$night"

              # SQLite's WAL is unsafe on a shared file system, so databases are opened in /work.
              set -m # or a command in the background would ignore SIGINT
              soak run "$SUITE" --shard "$shard/$SHARDS" --db run.db &
              pid=$!
              set +m
              trap 'kill $pid 2>/dev/null || true' TERM
              while kill -0 $pid 2>/dev/null; do wait $pid || true; done
              wait $pid || code=$?
              publish() { cp "$1" "$2.part" && mv "$2.part" "$2"; }
              soak merge run.db --db shard.db # one file, even if soak was killed
              publish shard.db "$night/shard-$shard.db"

              saved=("$night"/shard-*.db)
              if [ ${#saved[@]} = "$SHARDS" ] && mkdir "$night/report" 2>/dev/null; then
                cp "${saved[@]}" .
                [ ! -e "$RESULTS/soak.db" ] || cp "$RESULTS/soak.db" history.db
                soak merge shard-*.db --db history.db
                soak report --compare --out "$night/report" --db history.db || code=$?
                soak prune --older-than 90d --db history.db
                publish history.db "$RESULTS/soak.db"
              fi
              exit $code
          resources: # keep each scenario's max_memory well below this, or the whole pod is killed
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: work, mountPath: /work}
            - {name: results, mountPath: /results}
      volumes:
        - name: work
          emptyDir: {}
        - name: results
          persistentVolumeClaim: {claimName: soak-results}
