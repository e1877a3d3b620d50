#include "command/command.h"

#include "base/placeholder.h"
#include "base/problem.h"
#include "base/text.h"
#include "command/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MAX_PRIORITY 1000000
#define MAX_SECONDS 1e9
#define MAX_QR 500
#define MAX_WIDTH 16384

static bool read_text(const char *name, json_t *value, char **text, GError **error) {
    size_t length = json_string_length(value);
    if (length == 0 || length > VARIABLE_MAX_VALUE)
        return refuse(error, "\"%s\" takes a string of 1 to %d bytes", name, VARIABLE_MAX_VALUE);
    *text = g_strdup(json_string_value(value));
    return true;
}

static bool read_number(const char *name, json_t *value, double least, double most, double *number,
                        GError **error) {
    *number = json_number_value(value);
    if (json_is_number(value) && *number >= least && *number <= most)
        return true;
    return refuse(error, "\"%s\" takes a number from %.10g to %.10g", name, least, most);
}

static bool read_variable(const char *name, json_t *value, GHashTable *variables, GError **error) {
    if (!variable_check_name(name, error))
        return false;
    /* JSON would turn the price 4.20 into 4.2. */
    if (!json_is_string(value) && !json_is_integer(value) && !json_is_boolean(value))
        return refuse(error, "the value of \"%s\" must be a string, such as \"4.20\"", name);
    if (json_string_length(value) > VARIABLE_MAX_VALUE)
        return refuse(error, "the value of \"%s\" is over %d bytes", name, VARIABLE_MAX_VALUE);
    char *text = json_is_string(value) ? g_strdup(json_string_value(value))
                                       : json_dumps(value, JSON_ENCODE_ANY);
    g_hash_table_insert(variables, g_strdup(name), text);
    return true;
}

static bool read_variables(json_t *object, struct command *command, GError **error) {
    if (json_object_size(object) == 0 || json_object_size(object) > VARIABLES_MAX_COUNT)
        return refuse(error, "\"variables\" takes an object of 1 to %d names", VARIABLES_MAX_COUNT);
    command->variables = variables_create();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        if (!read_variable(name, value, command->variables, error))
            return false;
    }
    return true;
}

static bool read_power(json_t *value, enum power *power, GError **error) {
    static const char *const states[] = {
        [POWER_AUTO] = "auto", [POWER_ON] = "on", [POWER_OFF] = "off"};
    for (*power = 0; *power < G_N_ELEMENTS(states); (*power)++) {
        if (json_is_string(value) &&
            g_ascii_strcasecmp(json_string_value(value), states[*power]) == 0)
            return true;
    }
    return refuse(error, "\"state\" takes on, off or auto");
}

/* A time of day alone is the next such time. */
static bool read_until(json_t *value, usec *until, GError **error) {
    g_autoptr(GRegex) regex = g_regex_new(
        "^(?:(\\d{4})-(\\d\\d)-(\\d\\d)[T ])?([01]?\\d|2[0-3]|24(?=[:.]00$))[:.]([0-5]\\d)$",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    int numbers[5] = {0};
    bool valid = g_regex_match(regex, text, 0, &match);
    for (int i = 0; valid && i < 5; i++) {
        g_autofree char *digits = g_match_info_fetch(match, i + 1);
        numbers[i] = (int)strtol(digits, NULL, 10);
    }
    bool has_date = strchr(text, '-') != NULL;
    if (!valid || (has_date && !g_date_valid_dmy((GDateDay)numbers[2], (GDateMonth)numbers[1],
                                                 (GDateYear)numbers[0])))
        return refuse(error, "\"until\" takes a time on the 24-hour clock, such as 17:30 or "
                             "2027-01-02T09:00");
    time_t now = (time_t)(clock_wall() / USEC_PER_SEC), end = 0;
    tzset();
    for (int days = 0; days <= !has_date && end <= now; days++) {
        struct tm local = {
            .tm_year = numbers[0] - 1900, .tm_mon = numbers[1] - 1, .tm_mday = numbers[2]};
        if (!has_date)
            localtime_r(&now, &local);
        local = (struct tm){.tm_year = local.tm_year,
                            .tm_mon = local.tm_mon,
                            .tm_mday = local.tm_mday + days,
                            .tm_hour = numbers[3],
                            .tm_min = numbers[4],
                            .tm_isdst = -1};
        end = mktime(&local);
    }
    *until = MAX(1, end * USEC_PER_SEC);
    return true;
}

static bool read_field(struct command *command, enum field field, json_t *value, GError **error) {
    const char *name = field_table[field].name;
    char **texts[] = {[FIELD_OUTPUT] = &command->output,
                      [FIELD_ZONE] = &command->zone,
                      [FIELD_SLIDE] = &command->slide,
                      [FIELD_NAME] = &command->name,
                      [FIELD_TEXT] = &command->text};
    double number = 0;
    switch (field) {
    case FIELD_VARIABLES:
        return read_variables(value, command, error);
    case FIELD_ALL:
        command->all = true;
        if (!json_is_true(value))
            return refuse(error, "\"all\" takes true");
        return true;
    case FIELD_SECONDS:
        if (!read_number(name, value, 0.001, MAX_SECONDS, &number, error))
            return false;
        command->duration = llround(number * USEC_PER_SEC);
        return true;
    case FIELD_PRIORITY:
        if (!read_number(name, value, -MAX_PRIORITY, MAX_PRIORITY, &number, error))
            return false;
        command->priority = (int)number;
        if (command->priority != number)
            return refuse(error, "\"priority\" takes a whole number");
        return true;
    case FIELD_X:
    case FIELD_Y:
        return read_number(name, value, 0, 1, field == FIELD_X ? &command->x : &command->y, error);
    case FIELD_QR:
        if (json_string_length(value) > MAX_QR)
            return refuse(error, "\"qr\" takes at most %d bytes", MAX_QR);
        return read_text(name, value, &command->qr, error);
    case FIELD_WIDTH:
        if (!read_number(name, value, 16, MAX_WIDTH, &number, error))
            return false;
        command->width = (int)number;
        return true;
    case FIELD_UNTIL:
        return read_until(value, &command->until, error);
    case FIELD_STATE:
        return read_power(value, &command->power, error);
    default:
        return read_text(name, value, texts[MIN(field, FIELD_TEXT)], error);
    }
}

static bool find_field(const struct verb_info *verb, const char *name, enum field *field,
                       GError **error) {
    const char *allowed[FIELD_COUNT] = {0};
    size_t count = 0;
    for (*field = 0; *field < FIELD_COUNT; (*field)++) {
        if (!((verb->positional | verb->optional) & FIELD_BIT(*field)))
            continue;
        allowed[count++] = field_table[*field].name;
        if (g_str_equal(name, field_table[*field].name))
            return true;
    }
    const char *nearest = text_nearest(name, allowed, count);
    return nearest ? refuse(error, "%s takes no \"%s\"; did you mean \"%s\"?", verb->name, name,
                            nearest)
                   : refuse(error, "%s takes no \"%s\"", verb->name, name);
}

static bool read_request(struct command *command, json_t *request, GError **error) {
    const char *name = json_string_value(json_object_get(request, "command"));
    if (!name)
        return refuse(error, "a request is an object such as {\"command\": \"status\"}");
    if (!verb_find(name, &command->verb, error))
        return false;
    const struct verb_info *verb = &verb_table[command->verb];
    unsigned given = 0;
    json_t *value = NULL;
    json_object_foreach(request, name, value) {
        enum field field = 0;
        if (g_str_equal(name, "command") || g_str_equal(name, "id") || json_is_null(value))
            continue;
        if (!find_field(verb, name, &field, error) || !read_field(command, field, value, error))
            return false;
        given |= FIELD_BIT(field);
    }
    if (command->until && command->duration)
        return refuse(error, "%s takes --for or --until, not both", verb->name);
    unsigned missing = verb->positional & ~given;
    if (!missing || (verb->either & given))
        return true;
    return refuse(error, "\"%s\" is missing; the form is: %s %s",
                  field_table[g_bit_nth_lsf(missing, -1)].name, verb->name, verb->arguments);
}

bool command_from_json(struct command *command, json_t *request, GError **error) {
    *command = (struct command){0};
    bool valid = read_request(command, request, error);
    if (!valid)
        command_finish(command);
    return valid;
}

bool command_parse_line(struct command *command, const char *line, GError **error) {
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) unquoted = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, &unquoted))
        return refuse(error, "not a command: %s", unquoted->message);
    json_auto_t *request = request_from_words(words, error);
    if (!request || !command_from_json(command, request, error))
        return false;
    const struct verb_info *verb = &verb_table[command->verb];
    if (verb->bindable)
        return true;
    command_finish(command);
    return refuse(error, "%s only replies, so it cannot be bound", verb->name);
}

void command_finish(struct command *command) {
    g_free(command->output);
    g_free(command->zone);
    g_free(command->slide);
    g_free(command->name);
    g_free(command->text);
    g_free(command->qr);
    g_clear_pointer(&command->variables, g_hash_table_unref);
    *command = (struct command){0};
}
