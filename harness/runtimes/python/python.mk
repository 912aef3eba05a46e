# The driver of `soak call` for Python. The top Makefile includes this.
all: $(BUILD)/call/call.py
$(BUILD)/call/call.py: harness/runtimes/python/probe/call.py
	@install -Dm644 $< $@

install: install-python
install-python: $(BUILD)/call/call.py
	install -Dm644 -t "$(ROOT)/lib/soak/call" $^

lint: lint-python
lint-python:
	mypy --cache-dir $(BUILD)/lint/mypy-call --strict --no-warn-return-any harness/runtimes/python/probe/call.py

.PHONY: install-python lint-python
