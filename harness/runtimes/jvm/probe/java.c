#include "harness/runtimes/jvm/probe/java.h"

#include <stdio.h>

bool java_failed(JNIEnv *jni)
{
    const bool failed = (*jni)->ExceptionCheck(jni);
    if (failed)
        (*jni)->ExceptionClear(jni);
    return failed;
}

void java_release(void *from_jvmti)
{
    (*agent.jvmti)->Deallocate(agent.jvmti, from_jvmti);
}

jclass java_class(JNIEnv *jni, const char *name)
{
    jclass class = (*jni)->FindClass(jni, name);
    return java_failed(jni) ? NULL : class;
}

jfieldID java_field(JNIEnv *jni, const char *class, const char *name, const char *signature)
{
    jclass found = java_class(jni, class);
    jfieldID field = found ? (*jni)->GetFieldID(jni, found, name, signature) : NULL;
    return java_failed(jni) ? NULL : field;
}

jobject java_get(JNIEnv *jni, jobject object, jfieldID field)
{
    return object && field ? (*jni)->GetObjectField(jni, object, field) : NULL;
}

jobject java_call_static(JNIEnv *jni, const char *class, const char *name, const char *signature)
{
    jclass found = java_class(jni, class);
    jmethodID method = found ? (*jni)->GetStaticMethodID(jni, found, name, signature) : NULL;
    jobject result = method ? (*jni)->CallStaticObjectMethod(jni, found, method) : NULL;
    return java_failed(jni) ? NULL : result;
}

static jmethodID method_of(JNIEnv *jni, jobject object, const char *name, const char *signature)
{
    return object ? (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, object), name, signature)
                  : NULL;
}

jobject java_call(JNIEnv *jni, jobject object, const char *name, const char *signature)
{
    jmethodID method = method_of(jni, object, name, signature);
    jobject result = method ? (*jni)->CallObjectMethod(jni, object, method) : NULL;
    return java_failed(jni) ? NULL : result;
}

jlong java_call_long(JNIEnv *jni, jobject object, const char *name)
{
    jmethodID method = method_of(jni, object, name, "()J");
    const jlong result = method ? (*jni)->CallLongMethod(jni, object, method) : 0;
    return java_failed(jni) ? 0 : result;
}

jsize java_length(JNIEnv *jni, jobjectArray array)
{
    return array ? (*jni)->GetArrayLength(jni, array) : 0;
}

void java_text(JNIEnv *jni, jstring string, char *text, size_t size)
{
    const char *bytes = string ? (*jni)->GetStringUTFChars(jni, string, NULL) : NULL;
    snprintf(text, size, "%s", bytes ? bytes : "");
    if (bytes)
        (*jni)->ReleaseStringUTFChars(jni, string, bytes);
}
