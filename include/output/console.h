/* Keeps the text console's characters off the screen, and keystrokes out of it. */
#pragma once

struct console;

/* NULL if this process has no say over any console. */
struct console *console_take(void);
void console_release(struct console *console);
