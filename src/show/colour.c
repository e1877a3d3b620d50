#include "show/colour.h"

#include <math.h>
#include <string.h>

static const char named_colours[] =
    " aliceblue=f0f8ff antiquewhite=faebd7 aqua=00ffff aquamarine=7fffd4 azure=f0ffff"
    " beige=f5f5dc bisque=ffe4c4 black=000000 blanchedalmond=ffebcd blue=0000ff"
    " blueviolet=8a2be2 brown=a52a2a burlywood=deb887 cadetblue=5f9ea0 chartreuse=7fff00"
    " chocolate=d2691e coral=ff7f50 cornflowerblue=6495ed cornsilk=fff8dc crimson=dc143c"
    " cyan=00ffff darkblue=00008b darkcyan=008b8b darkgoldenrod=b8860b darkgray=a9a9a9"
    " darkgreen=006400 darkkhaki=bdb76b darkmagenta=8b008b darkolivegreen=556b2f"
    " darkorange=ff8c00 darkorchid=9932cc darkred=8b0000 darksalmon=e9967a darkseagreen=8fbc8f"
    " darkslateblue=483d8b darkslategray=2f4f4f darkturquoise=00ced1 darkviolet=9400d3"
    " deeppink=ff1493 deepskyblue=00bfff dimgray=696969 dodgerblue=1e90ff firebrick=b22222"
    " floralwhite=fffaf0 forestgreen=228b22 fuchsia=ff00ff gainsboro=dcdcdc ghostwhite=f8f8ff"
    " gold=ffd700 goldenrod=daa520 gray=808080 green=008000 greenyellow=adff2f honeydew=f0fff0"
    " hotpink=ff69b4 indianred=cd5c5c indigo=4b0082 ivory=fffff0 khaki=f0e68c lavender=e6e6fa"
    " lavenderblush=fff0f5 lawngreen=7cfc00 lemonchiffon=fffacd lightblue=add8e6"
    " lightcoral=f08080 lightcyan=e0ffff lightgoldenrodyellow=fafad2 lightgray=d3d3d3"
    " lightgreen=90ee90 lightpink=ffb6c1 lightsalmon=ffa07a lightseagreen=20b2aa"
    " lightskyblue=87cefa lightslategray=778899 lightsteelblue=b0c4de lightyellow=ffffe0"
    " lime=00ff00 limegreen=32cd32 linen=faf0e6 magenta=ff00ff maroon=800000"
    " mediumaquamarine=66cdaa mediumblue=0000cd mediumorchid=ba55d3 mediumpurple=9370db"
    " mediumseagreen=3cb371 mediumslateblue=7b68ee mediumspringgreen=00fa9a"
    " mediumturquoise=48d1cc mediumvioletred=c71585 midnightblue=191970 mintcream=f5fffa"
    " mistyrose=ffe4e1 moccasin=ffe4b5 navajowhite=ffdead navy=000080 oldlace=fdf5e6"
    " olive=808000 olivedrab=6b8e23 orange=ffa500 orangered=ff4500 orchid=da70d6"
    " palegoldenrod=eee8aa palegreen=98fb98 paleturquoise=afeeee palevioletred=db7093"
    " papayawhip=ffefd5 peachpuff=ffdab9 peru=cd853f pink=ffc0cb plum=dda0dd powderblue=b0e0e6"
    " purple=800080 rebeccapurple=663399 red=ff0000 rosybrown=bc8f8f royalblue=4169e1"
    " saddlebrown=8b4513 salmon=fa8072 sandybrown=f4a460 seagreen=2e8b57 seashell=fff5ee"
    " sienna=a0522d silver=c0c0c0 skyblue=87ceeb slateblue=6a5acd slategray=708090 snow=fffafa"
    " springgreen=00ff7f steelblue=4682b4 tan=d2b48c teal=008080 thistle=d8bfd8 tomato=ff6347"
    " turquoise=40e0d0 violet=ee82ee wheat=f5deb3 white=ffffff whitesmoke=f5f5f5 yellow=ffff00"
    " yellowgreen=9acd32 transparent=00000000";

static bool parse_hex(const char *digits, size_t count, uint32_t *argb) {
    if ((count != 3 && count != 4 && count != 6 && count != 8) ||
        strspn(digits, "0123456789abcdef") < count)
        return false;
    size_t step = count > 4 ? 2 : 1;
    uint32_t parts[4] = {0, 0, 0, 255};
    for (size_t i = 0; i < 4 && i * step < count; i++)
        parts[i] = (uint32_t)((g_ascii_xdigit_value(digits[i * step]) * 16) +
                              g_ascii_xdigit_value(digits[(i * step) + step - 1]));
    *argb = parts[3] << 24 | parts[0] << 16 | parts[1] << 8 | parts[2];
    return true;
}

static void hsl_to_rgb(double *parts) {
    double hue = fmod(fmod(parts[0], 360) + 360, 360);
    double light = parts[2];
    double chroma = parts[1] * fmin(light, 1 - light);
    for (int i = 0; i < 3; i++) {
        double sector = fmod((8 * i) + (hue / 30), 12);
        parts[i] = light - (chroma * fmax(-1, fmin(1, fmin(sector - 3, 9 - sector))));
    }
}

/* rgb(), rgba(), hsl() and hsla(), with commas or without. */
static bool parse_function(const char *text, uint32_t *argb) {
    bool hsl = g_str_has_prefix(text, "hsl");
    const char *at = strchr(text, '(');
    if (!at || !(hsl || g_str_has_prefix(text, "rgb")))
        return false;
    double parts[4] = {0, 0, 0, 1};
    int count = 0;
    for (at++; count < 4 && *at != ')'; count++) {
        char *end = NULL;
        double whole = count == 3 || (hsl && count == 0) ? 1 : (hsl ? 100 : 255);
        parts[count] = g_ascii_strtod(at, &end);
        if (end == at || !isfinite(parts[count]))
            return false;
        parts[count] /= *end == '%' ? 100 : whole;
        at = end + strspn(end, "%deg,/ ");
    }
    if (hsl)
        hsl_to_rgb(parts);
    *argb = 0;
    for (int i = 0; i < 4; i++)
        *argb = *argb << 8 | (uint32_t)lround(fmin(1, fmax(0, parts[(i + 3) % 4])) * 255);
    return count >= 3 && g_str_equal(at, ")");
}

bool colour_parse(const char *text, uint32_t *argb) {
    g_autofree char *lower = g_strstrip(g_ascii_strdown(text, -1));
    if (lower[0] == '#')
        return parse_hex(lower + 1, strlen(lower + 1), argb);
    g_autofree char *word = word_normalise(g_str_equal(lower, "none") ? "transparent" : lower);
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, " %s=", word);
    g_string_replace(name, "_", "", 0);
    const char *found = strstr(named_colours, name->str);
    return found ? parse_hex(found + name->len, strcspn(found + name->len, " "), argb)
                 : parse_function(lower, argb);
}

void read_colour(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct colour *colour = field;
    const char *text = reader_scalar(reader, node, key->name);
    colour->set = text && colour_parse(text, &colour->argb);
    if (text && !colour->set)
        reader_error(reader, node, "%s takes a CSS colour such as navy or \"#ff8800\", not \"%s\"",
                     key->name, text);
}
