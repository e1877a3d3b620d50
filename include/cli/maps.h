/* `swelter maps`: writes each picture's depth map beside it. */
#pragma once

int maps_main(char **argv);
