/* Usage: touch X Y [X Y]
 * Plugs in a touch screen through uinput, and taps it or strokes it. Points run from 0 to 1000. */
#include <fcntl.h>
#include <linux/uinput.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int device;

static void emit(int type, int code, long value) {
    struct input_event event = {.type = (__u16)type, .code = (__u16)code, .value = (int)value};
    if (write(device, &event, sizeof event) != sizeof event)
        exit(EXIT_FAILURE);
}

static void plug_in(void) {
    static const int axes[] = {
        ABS_X, ABS_Y, ABS_MT_SLOT, ABS_MT_TRACKING_ID, ABS_MT_POSITION_X, ABS_MT_POSITION_Y};
    device = open("/dev/uinput", O_WRONLY);
    ioctl(device, UI_SET_EVBIT, EV_KEY);
    ioctl(device, UI_SET_KEYBIT, BTN_TOUCH);
    ioctl(device, UI_SET_EVBIT, EV_ABS);
    ioctl(device, UI_SET_PROPBIT, INPUT_PROP_DIRECT);
    for (size_t i = 0; i < sizeof axes / sizeof *axes; i++) {
        ioctl(device, UI_SET_ABSBIT, axes[i]);
        ioctl(device, UI_ABS_SETUP,
              &(struct uinput_abs_setup){(__u16)axes[i],
                                         {.maximum = axes[i] == ABS_MT_SLOT ? 4 : 1000}});
    }
    ioctl(device, UI_DEV_SETUP,
          &(struct uinput_setup){.id.bustype = BUS_USB, .name = "Test touch screen"});
    ioctl(device, UI_DEV_CREATE);
}

int main(int argc, char **argv) {
    long points[4];
    if (argc != 3 && argc != 5)
        return 2;
    for (int i = 0; i < 4; i++)
        points[i] = strtol(argv[1 + (i % (argc - 1))], NULL, 10);
    plug_in();
    /* The caller sends a line once the daemon has opened the device. */
    (void)getchar();
    emit(EV_ABS, ABS_MT_TRACKING_ID, 1);
    emit(EV_KEY, BTN_TOUCH, 1);
    for (int step = 0; step <= 4; step++) {
        emit(EV_ABS, ABS_MT_POSITION_X, points[0] + ((points[2] - points[0]) * step / 4));
        emit(EV_ABS, ABS_MT_POSITION_Y, points[1] + ((points[3] - points[1]) * step / 4));
        emit(EV_SYN, SYN_REPORT, 0);
    }
    emit(EV_ABS, ABS_MT_TRACKING_ID, -1);
    emit(EV_KEY, BTN_TOUCH, 0);
    emit(EV_SYN, SYN_REPORT, 0);
    sleep(2);
    return EXIT_SUCCESS;
}
