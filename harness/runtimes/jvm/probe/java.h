/* JNI without its checks. A failure leaves no exception, and gives NULL or 0, as does a
 * NULL argument. The calls take no arguments. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

jclass java_class(JNIEnv *jni, const char *name);
jfieldID java_field(JNIEnv *jni, const char *class, const char *name, const char *signature);
jobject java_get(JNIEnv *jni, jobject object, jfieldID field);
jobject java_call_static(JNIEnv *jni, const char *class, const char *name, const char *signature);
jobject java_call(JNIEnv *jni, jobject object, const char *name, const char *signature);
jlong java_call_long(JNIEnv *jni, jobject object, const char *name);
jsize java_length(JNIEnv *jni, jobjectArray array);
void java_text(JNIEnv *jni, jstring string, char *text, size_t size); /* cut to fit */
bool java_failed(JNIEnv *jni);
void java_release(void *from_jvmti);
