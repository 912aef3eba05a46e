/* The sampled objects. All but the events are for the agent's thread. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

void samples_start(void); /* from any thread, once the JVM runs */
void samples_stop(void);
void samples_ignore_thread(void); /* the calling one */
void JNICALL samples_on_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);
void JNICALL samples_on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                               jclass class, jlong size);
uint64_t samples_taken(void); /* samples so far */
void samples_drop_dead(JNIEnv *jni);
/* Brings the table's totals up to date, and announces a reading. Only the first `examined` samples
 * have faced the collector, so only they can be called live. */
void samples_publish(JNIEnv *jni, uint64_t examined);
size_t samples_count_followed(JNIEnv *jni);
/* Straight after that: fills in so many samples, and puts their objects in the array from 1 on. */
void samples_list(JNIEnv *jni, jobjectArray objects, SnapshotSample *samples);
/* Lets go of them all, and of the JVM's sampler. */
void samples_leave(JNIEnv *jni);
