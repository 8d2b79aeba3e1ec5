#pragma once

#define DEVMETRICS_API __attribute__((visibility("default")))
