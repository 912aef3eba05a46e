# shellcheck shell=bash
# The Python to test with: python3, or $PYTHON.
needs_python() {
    PYTHON=$("${PYTHON:-python3}" -c 'import sys; (3, 9) <= sys.version_info < (3, 15) and print(sys.executable)') || true
    [ -n "$PYTHON" ] || skip "needs Python 3.9 to 3.14"
}
setting() { "$PYTHON" -c "import sysconfig; print(sysconfig.get_config_var('$1'))"; }
