#include "fleet/dial.h"

#include "base/problem.h"

#include <errno.h>
#include <fcntl.h>
#include <mqtt_protocol.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define SYSTEM_AUTHORITIES "/etc/ssl/certs"
#define CANCEL_MSEC 1000

struct dial {
    struct dial_options options; /* only `done` and `data` outlast dial_start */
    struct mosquitto *client;
    mosquitto_property *properties;
    char *host, *why;
    int port;
    GThread *thread;
    atomic_bool has_ended;
};

static bool check_readable(const char *key, const char *path, GError **error) {
    if (path && access(path, R_OK) < 0)
        return refuse(error, "cannot read the %s %s: %s", key, path, g_strerror(errno));
    return true;
}

static bool set_password(struct mosquitto *client, const struct fleet_config *config,
                         GError **error) {
    g_autofree char *text = NULL;
    if (!check_readable("password_file", config->password_file, error) ||
        (config->password_file && !g_file_get_contents(config->password_file, &text, NULL, error)))
        return false;
    char *password = text && g_str_has_prefix(text, "\ufeff") ? text + strlen("\ufeff") : text;
    if (password) {
        password[strcspn(password, "\r\n")] = '\0';
        if (!*g_strchomp(password))
            return refuse(error, "the first line of %s must be the password",
                          config->password_file);
    }
    if (mosquitto_username_pw_set(client, config->user, password) != MOSQ_ERR_SUCCESS)
        return refuse(error, "the user's name has characters that MQTT does not allow");
    return true;
}

/* Without this, OpenSSL would ask at the terminal. */
static int no_passphrase(char *buffer, int size, int is_writing, void *data) {
    *buffer = '\0';
    return 0;
}

static bool set_tls(struct mosquitto *client, const struct fleet_config *config, GError **error) {
    if (!config->broker.tls)
        return true;
    if (!check_readable("ca", config->ca, error) || !check_readable("cert", config->cert, error) ||
        !check_readable("key", config->key, error))
        return false;
    int result = mosquitto_tls_set(client, config->ca, config->ca ? NULL : SYSTEM_AUTHORITIES,
                                   config->cert, config->key, no_passphrase);
    if (result != MOSQ_ERR_SUCCESS)
        return refuse(error, "cannot set up TLS: %s", mosquitto_strerror(result));
    return true;
}

static void note_first_error(struct mosquitto *client, void *data, int level, const char *text) {
    struct dial *dial = data;
    if (level == MOSQ_LOG_ERR && !dial->why)
        dial->why = g_strdup_printf(TLS_FAILURE, text);
}

static bool prepare(struct dial *dial, GError **error) {
    const struct dial_options *options = &dial->options;
    struct mosquitto *client = dial->client = mosquitto_new(options->client_id, true, dial);
    if (!client)
        return refuse(error, "%s", g_strerror(errno));
    mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5);
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1);
    /* Packets are then only queued, and every error comes from the calls that read and write. */
    mosquitto_threaded_set(client, true);
    mosquitto_log_callback_set(client, note_first_error);
    if (options->will)
        mosquitto_will_set(client, options->will_topic, (int)strlen(options->will), options->will,
                           0, true);
    if (options->max_incoming)
        mosquitto_property_add_int32(&dial->properties, MQTT_PROP_MAXIMUM_PACKET_SIZE,
                                     options->max_incoming);
    return set_password(client, options->config, error) && set_tls(client, options->config, error);
}

static void dial_destroy(struct dial *dial) {
    mosquitto_destroy(dial->client);
    mosquitto_property_free_all(&dial->properties);
    g_free(dial->host);
    g_free(dial->why);
    g_free(dial);
}

static gboolean finish(void *data) {
    struct dial *dial = data;
    g_clear_pointer(&dial->thread, g_thread_join);
    mosquitto_log_callback_set(dial->client, NULL);
    if (dial->options.done)
        dial->options.done(dial->options.data, dial->why ? NULL : g_steal_pointer(&dial->client),
                           dial->why);
    dial_destroy(dial);
    return G_SOURCE_REMOVE;
}

static void *connect_client(void *data) {
    struct dial *dial = data;
    int result = mosquitto_connect_bind_v5(dial->client, dial->host, dial->port, KEEPALIVE_SECONDS,
                                           NULL, dial->properties);
    if (result == MOSQ_ERR_SUCCESS) {
        g_clear_pointer(&dial->why, g_free);
        fcntl(mosquitto_socket(dial->client), F_SETFD, FD_CLOEXEC);
    } else if (result == MOSQ_ERR_EAI && !dial->why) {
        dial->why = g_strdup("its name cannot be looked up");
    } else if (!dial->why) {
        dial->why =
            g_strdup(result == MOSQ_ERR_ERRNO ? g_strerror(errno) : mosquitto_strerror(result));
    }
    dial->has_ended = true;
    g_idle_add_full(G_PRIORITY_DEFAULT, finish, dial, NULL);
    return NULL;
}

struct dial *dial_start(const struct dial_options *options, GError **error) {
    struct dial *dial = g_new(struct dial, 1);
    *dial = (struct dial){.options = *options,
                          .host = g_strdup(options->config->broker.host),
                          .port = options->config->broker.port};
    dial->thread =
        prepare(dial, error) ? g_thread_try_new("dial", connect_client, dial, error) : NULL;
    if (!dial->thread) {
        dial_destroy(dial);
        return NULL;
    }
    return dial;
}

void dial_cancel(struct dial *dial) {
    dial->options.done = NULL;
    /* An exit frees OpenSSL under a thread that is using it. One that takes longer than this is
     * waiting for the network instead. */
    for (int waited = 0; waited < CANCEL_MSEC && !dial->has_ended; waited++)
        g_usleep(G_TIME_SPAN_MILLISECOND);
    if (dial->has_ended)
        g_clear_pointer(&dial->thread, g_thread_join);
}
