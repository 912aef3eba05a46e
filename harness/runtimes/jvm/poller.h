/* A JVM's heap by the counters that it publishes, and by collections that it is asked for. */
#pragma once

#include "harness/tree/poller.h"

extern const Poller JVM_POLLER;
