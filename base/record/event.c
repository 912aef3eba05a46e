#include "base/record/event.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

#define EVENT_NAME(id, name, topic) name,
#define EVENT_TOPIC(id, name, topic) TOPIC_##topic,
const char *const EVENT_NAMES[EVENT_KINDS] = {EACH_EVENT(EVENT_NAME)};
const EventTopic EVENT_TOPICS[EVENT_KINDS] = {EACH_EVENT(EVENT_TOPIC)};

void events_add(Events *events, Event event)
{
    event.text = string_copy(event.text);
    APPEND(events->items, events->count, event);
}

void events_update(Events *events, Event event)
{
    const Event *known = events_next(events, event.kind, NULL);
    if (!known) {
        events_add(events, event);
        return;
    }
    event.text = string_copy(event.text);
    free(known->text);
    events->items[known - events->items] = event;
}

void events_remove(Events *events, EventKind kind)
{
    size_t kept = 0;
    for (size_t i = 0; i < events->count; i++) {
        if (events->items[i].kind == kind)
            free(events->items[i].text);
        else
            events->items[kept++] = events->items[i];
    }
    events->count = kept;
}

void events_free(Events *events)
{
    for (size_t i = 0; i < events->count; i++)
        free(events->items[i].text);
    free(events->items);
    *events = (Events){0};
}

const Event *events_next(const Events *events, EventKind kind, const Event *previous)
{
    for (size_t i = previous ? (size_t)(previous - events->items) + 1 : 0; i < events->count; i++)
        if (events->items[i].kind == kind)
            return &events->items[i];
    return NULL;
}

double events_seconds(const Events *events, EventKind kind, double from, double to)
{
    double seconds = 0;
    FOR_EACH_EVENT(event, events, kind)
    seconds += fmax(fmin(event->end_second, to) - fmax(event->second, from), 0);
    return seconds;
}
