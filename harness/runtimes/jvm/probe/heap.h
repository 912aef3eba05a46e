/* The collector's figures. For the agent's thread. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

typedef struct {
    double live_bytes, size_bytes;
} HeapFigures;

/* False without the module java.management, when the figures are rougher. */
bool heap_start(JNIEnv *jni);
bool heap_is_concurrent(void); /* the program runs on during a forced collection */
bool heap_is_never_collected(void);
bool heap_hides_whole_collections(void); /* they cannot be told from young ones */
bool heap_would_pause_long(JNIEnv *jni); /* if it were collected whole, by the look of its size */
double heap_limit_bytes(JNIEnv *jni);    /* NAN if there is none */
HeapFigures heap_read(JNIEnv *jni);      /* just after a forced collection */
/* A count that rises when the old objects have been examined too. */
jlong heap_whole_collections(JNIEnv *jni);
