#include "stage/context.h"

void context_init(struct stage_context *context, struct stage *stage,
                  const struct stage_options *options, const struct moment *moment) {
    *context = (struct stage_context){.stage = stage,
                                      .options = *options,
                                      .moment = *moment,
                                      .wake = USEC_NEVER,
                                      .next_event = USEC_NEVER};
    scope_ref(moment->scope);
}

void context_finish(struct stage_context *context) {
    scope_unref(context->moment.scope);
}

void context_set_moment(struct stage_context *context, const struct moment *moment) {
    const struct moment *before = &context->moment;
    struct moment latest = *moment;
    usec offset = moment->wall - moment->now;
    if (moment->now < before->now) {
        if (offset == before->wall - before->now)
            latest.local = before->local;
        latest.now = before->now;
        latest.wall = latest.now + offset;
    }
    context->variables_serial += latest.scope != before->scope;
    scope_ref(latest.scope);
    scope_unref(before->scope);
    context->moment = latest;
    context->wake = context->next_event = USEC_NEVER;
}

void context_wake_by(struct stage_context *context, usec time) {
    context->wake = MIN(context->wake, time);
}

void context_expect_event(struct stage_context *context, usec time) {
    if (time <= context->moment.now)
        return;
    context->next_event = MIN(context->next_event, time);
    context_wake_by(context, time);
}

static void notify_changed(void *data) {
    const struct stage_context *context = data;
    if (context->options.changed)
        context->options.changed(context->options.data, context->stage);
}

void context_init_loader(struct stage_context *context, struct loader *loader) {
    loader_init(loader, context->options.tasks, notify_changed, context);
}

struct part_updater context_make_updater(struct stage_context *context) {
    return (struct part_updater){
        .tasks = context->options.tasks, .finished = notify_changed, .data = context};
}

static void report_parts(const struct stage_context *context, struct loaded_slide *loaded) {
    for (size_t i = 0; loaded && i <= loaded->overlay_count; i++) {
        struct part *part = loaded_slide_part(loaded, i);
        if (part->failure.message && !part->reported) {
            part->reported = true;
            context_report(context, stage_problem_of_part(loaded, i));
        }
    }
}

void context_update_parts(struct stage_context *context, struct part_updater *updater,
                          const struct updated_slides *slides) {
    context_wake_by(context, part_updater_update(updater, slides, &context->moment));
    for (size_t i = 0; i < VISIBLE_SLIDES; i++)
        report_parts(context, slides->visible[i]);
}

void context_report(const struct stage_context *context, struct stage_problem problem) {
    context->options.problem(context->options.data, &problem);
}

struct placeholder_values context_values(const struct stage_context *context, const char *slide) {
    return (struct placeholder_values){context->moment.scope, context->moment.wall, slide, NULL};
}

usec context_epoch(const struct stage_context *context) {
    return context->sync ? context->moment.now - context->moment.wall : context->options.epoch;
}

bool context_is_skipping(const struct stage_context *context) {
    return context->options.prober && context->moment.now < context->options.first_frame;
}

struct scene context_scene(const struct stage_context *context, const struct view *view,
                           usec time) {
    struct point pointer = pointer_at(&context->pointer, time, context_epoch(context));
    return (struct scene){.view = *view,
                          .time = time,
                          .pointer_x = pointer.x,
                          .pointer_y = pointer.y,
                          .steering = pointer_steering(&context->pointer, time),
                          .drift_time = time - context_epoch(context)};
}
