# shellcheck shell=bash
# Real servers under load go through 100 visits, of which every fourth is ended by kill -9 at some
# moment. A twin that is never visited gives the CPU time for a request to compare with.
# It uses gunicorn, Express (in $NODE_PATH) and Tomcat (in $CATALINA_HOME) where they are there.
cat >load.py <<'END'
import http.client, os, sys, time
def ask(port):
    line = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        line.request("GET", "/")
        answer = line.getresponse()
        return answer.read() and answer.status == 200
    except OSError:
        return False
    finally:
        line.close()
def cpu(pid):
    tasks = [f"/proc/{pid}/task/{task}" for task in os.listdir(f"/proc/{pid}/task")]
    return sum(int(open(task + "/schedstat").read().split()[0]) + sum(map(cpu, open(task + "/children").read().split())) for task in tasks)
if sys.argv[1] == "steady":
    made = failed = 0
    while not os.path.exists("stop"):
        made, failed = made + 1, failed + (not all(ask(int(port)) for port in sys.argv[2:]))
        time.sleep(0.002)
    print(made, failed)
else:
    ports, pids = list(map(int, sys.argv[2:4])), sys.argv[4:6]
    for _ in range(5):
        before = list(map(cpu, pids))
        for _ in range(1500):
            ask(ports[0]), ask(ports[1])
        print((cpu(pids[0]) - before[0]) / (cpu(pids[1]) - before[1]))
END
echo 'def app(environ, start): return start("200 OK", []) and 0 or [repr(list(environ)).encode()]' >app.py
echo "require('express')().get('/', (q, s) => s.json(q.headers)).listen(process.argv[2], '127.0.0.1');" >app.js

gunicorn_on() { exec gunicorn -w 2 -b "127.0.0.1:$1" app:app; }
express_on() { exec node app.js "$1"; }
tomcat_on() {
    mkdir -p "$1"/{conf,temp,webapps/ROOT} && echo page >"$1/webapps/ROOT/index.html"
    echo "<web-app><servlet><servlet-name>d</servlet-name><servlet-class>org.apache.catalina.servlets.DefaultServlet</servlet-class></servlet>
        <servlet-mapping><servlet-name>d</servlet-name><url-pattern>/</url-pattern></servlet-mapping>
        <welcome-file-list><welcome-file>index.html</welcome-file></welcome-file-list></web-app>" >"$1/conf/web.xml"
    echo "<Server port='-1'><Service name='s'><Connector address='127.0.0.1' port='$1'/><Engine name='e' defaultHost='h'>
        <Host name='h' appBase='webapps'/></Engine></Service></Server>" >"$1/conf/server.xml"
    CATALINA_BASE=$PWD/$1 CATALINA_OPTS=-Xmx256m exec "$CATALINA_HOME/bin/catalina.sh" run
}

# endure NAME STARTER
endure() {
    local ports pids=() port load visit entered=0 made failed
    read -r -a ports < <(python3 -c 'import socket; print(*[s.getsockname()[1] for s in [socket.create_server(("127.0.0.1", 0)) for _ in "ab"]])')
    for port in "${ports[@]}"; do
        "$2" "$port" >"$port.log" 2>&1 &
        pids+=($!)
        curl -s --retry 30 --retry-connrefused --retry-delay 1 "http://127.0.0.1:$port/" >/dev/null
    done
    rm -f stop
    python3 load.py steady "${ports[@]}" >counts &
    load=$!
    for visit in $(seq "${VISITS:-100}"); do
        if ((visit % 4 == 0)); then
            (timeout -s KILL "0.$((RANDOM % 90 + 10))" "$BUILD/soak" watch --pid "${pids[0]}" --sites --db killed.db || true) >/dev/null 2>&1
        else
            "$BUILD/soak" watch --pid "${pids[0]}" --sites --duration 1s --db bench.db >visit.txt 2>&1 || true
            grep -q 'could not do its work\|No probe\|cannot track\|another soak' visit.txt || entered=$((entered + 1))
        fi
    done
    touch stop && wait $load
    read -r made failed <counts
    must "$1: failed requests, of $made" "$failed" "==" 0
    must "$1: visits that got in, of those not killed" "$entered" "==" $((${VISITS:-100} - ${VISITS:-100} / 4))
    sleep 3
    must "$1: folders left" "$(find /tmp -maxdepth 1 -name '.soak-*' -newer load.py | wc -l)" "==" 0
    goal "$1: CPU time for a request, against its twin" "$(python3 load.py compare "${ports[@]}" "${pids[@]}")" "<=" 1.03
    kill "${pids[@]}"
    wait "${pids[@]}" || true
}

! command -v gunicorn >/dev/null || endure gunicorn gunicorn_on
! node -e 'require("express")' 2>/dev/null || endure Express express_on
[ -z "${CATALINA_HOME-}" ] || endure Tomcat tomcat_on
