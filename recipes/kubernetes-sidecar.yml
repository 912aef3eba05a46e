# A sidecar that enters a running service for ten minutes of each hour, and names the lines whose
# memory grows. Read docs/right-now.md first, for what that does to the service.
#
# Add shareProcessNamespace, the container `soak` and its volume to your own pod, and set MATCH.
# The image is from Containerfile. The service's /tmp must be writable, and the namespace must
# allow SYS_PTRACE, which the `baseline` and `restricted` Pod Security levels do not.
#   kubectl logs deployment/shop -c soak
#   kubectl cp -c soak POD:/work/report report
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      shareProcessNamespace: true
      containers:
        - name: shop
          image: registry.example.com/shop:1
        - name: soak
          image: registry.example.com/soak:1
          workingDir: /work
          env:
            - {name: MATCH, value: 'python3 .*shop\.py'} # the service's command line, as for pgrep -f
            - {name: DURATION, value: 10m}
            - {name: PAUSE, value: 50m}
          command: [bash, -uc]
          args:
            - |
              # This never exits by itself: a container that ends takes its pod out of service.
              trap 'jobs -p | xargs -r kill; wait; exit 0' TERM
              while true; do
                soak watch --match "$MATCH" --sites --duration "$DURATION" --db soak.db --report report &
                wait $!
                if [ $? = 2 ]; then # the service has not started yet
                  sleep 10 &
                else
                  soak prune --older-than 7d --db soak.db
                  sleep "$PAUSE" &
                fi
                wait $!
              done
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            runAsUser: 0 # an added capability has no effect for any other user
            runAsNonRoot: false
            capabilities: {add: [SYS_PTRACE]}
          volumeMounts:
            - {name: soak, mountPath: /work}
      volumes:
        - name: soak
          emptyDir: {}
