#include "media/worker/deinterlace.h"

#include <glib.h>
#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

struct deinterlacer {
    AVFilterGraph *graph;
    AVFilterContext *input, *output;
};

static void destroy(struct deinterlacer *deinterlacer) {
    avfilter_graph_free(&deinterlacer->graph);
    g_free(deinterlacer);
}

static bool add_filter(AVFilterGraph *graph, AVFilterContext *after, const char *name,
                       const char *options, AVFilterContext **filter) {
    return avfilter_graph_create_filter(filter, avfilter_get_by_name(name), name, options, NULL,
                                        graph) >= 0 &&
           (!after || avfilter_link(after, 0, *filter, 0) >= 0);
}

static bool build(struct deinterlacer *deinterlacer, const AVFrame *model) {
    AVFilterGraph *graph = deinterlacer->graph = avfilter_graph_alloc();
    if (!graph)
        return false;
    graph->nb_threads = 1;
    g_autoptr(GString) input = g_string_new(NULL);
    g_string_printf(input, "video_size=%dx%d:pix_fmt=%d:time_base=1/%d", model->width,
                    model->height, model->format, AV_TIME_BASE);
#if LIBAVFILTER_VERSION_MAJOR >= 10
    g_string_append_printf(input, ":colorspace=%d:range=%d", model->colorspace, model->color_range);
#endif
    AVFilterContext *filter = NULL;
    /* A frame for each field would move more smoothly, and cost twice as much. */
    return add_filter(graph, NULL, "buffer", input->str, &deinterlacer->input) &&
           add_filter(graph, deinterlacer->input, "yadif", "mode=send_frame:deint=interlaced",
                      &filter) &&
           add_filter(graph, filter, "buffersink", NULL, &deinterlacer->output) &&
           avfilter_graph_config(graph, NULL) >= 0;
}

static struct deinterlacer *create(const AVFrame *model) {
    struct deinterlacer *deinterlacer = g_new0(struct deinterlacer, 1);
    if (!build(deinterlacer, model))
        g_clear_pointer(&deinterlacer, destroy);
    return deinterlacer;
}

static void put(struct deinterlacer *deinterlacer, AVFrame *frame) {
    if (av_buffersrc_add_frame(deinterlacer->input, frame) < 0 && frame)
        av_frame_unref(frame);
}

static bool take(struct deinterlacer *deinterlacer, AVFrame *frame) {
    if (av_buffersink_get_frame(deinterlacer->output, frame) < 0)
        return false;
    frame->pts =
        av_rescale_q(frame->pts, av_buffersink_get_time_base(deinterlacer->output), AV_TIME_BASE_Q);
    return true;
}

const struct deinterlace_calls deinterlace_calls = {
    .create = create, .destroy = destroy, .put = put, .take = take};
