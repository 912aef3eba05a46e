/* A canary is an object that is garbage from birth. Once it has gone, every earlier sample has
 * faced the collector. For the agent's thread. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

typedef struct {
    jweak object;
    uint64_t samples_before;
} Canary;

const Canary *canaries_add(JNIEnv *jni);
bool canary_has_died(JNIEnv *jni, const Canary *canary);
const Canary *canaries_newest_dead(JNIEnv *jni); /* or NULL */
