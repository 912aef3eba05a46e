# The drivers of `soak call`, which run the function. The top Makefile includes this.
CALL_DRIVERS = $(BUILD)/call/call.py $(BUILD)/call/call.cjs

all: $(CALL_DRIVERS)
$(BUILD)/call/%: harness/call/%
	@install -Dm644 $< $@

install: install-call
install-call: $(CALL_DRIVERS)
	install -Dm644 -t "$(ROOT)/lib/soak/call" $^

lint: lint-call
lint-call:
	mypy --cache-dir $(BUILD)/lint/mypy-call --strict --no-warn-return-any harness/call/call.py

.PHONY: install-call lint-call
