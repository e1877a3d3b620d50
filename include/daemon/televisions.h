/* The CEC adapters as they come and go, each making its television follow a screen's power. */
#pragma once

#include "daemon/screens.h"

struct televisions;

struct televisions_options {
    sd_event *loop;
    const struct config *config;
    const struct screens *screens;
    /* A key of a remote. `output` is NULL if the adapter does not say which connector it is on. */
    void (*key)(void *data, const char *output, int code);
    void *data;
};

struct televisions *televisions_create(const struct televisions_options *options);
/* The televisions stay as they are, so that a restart does not show. */
void televisions_destroy(struct televisions *televisions);

/* The config or a screen's power may have changed. */
void televisions_update(struct televisions *televisions);
/* Switches that output's television again, or with NULL all, whatever a person has done to it. */
void televisions_insist(struct televisions *televisions, const char *output);

json_t *televisions_describe(const struct televisions *televisions);
void televisions_add_problems(const struct televisions *televisions, GPtrArray *problems);
