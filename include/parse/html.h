#pragma once

enum markup {
    MARKUP_HTML,
    MARKUP_UNSURE, /* it should be plain, so <T> stays unless there are other signs of HTML */
};

/* The words that a browser would show, on one line. `text` is valid UTF-8. */
char *html_to_words(const char *text, enum markup markup);
