/// The daemon's log on the standard error, one line an entry. Any thread may write to it.
#ifndef SERVER_BASE_LOG_H
#define SERVER_BASE_LOG_H

typedef enum log_level {
    LOG_LEVEL_DEBUG,
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_ERROR,
} log_level;

typedef enum log_format {
    LOG_TEXT,
    LOG_JSON,
} log_format;

/// In the order of the enums, and ending with NULL.
extern const char *const log_level_names[];
extern const char *const log_format_names[];

/// Call it before any thread starts. Until then, warnings and errors are written, as text.
void log_configure(log_level least, log_format format);

log_format log_current_format(void);

/// `world` names the world that the entry is about, or is NULL. Users' text needs no escaping.
__attribute__((format(printf, 3, 4))) void log_write(log_level level, const char *world,
                                                     const char *format, ...);

#define log_debug(...) log_write(LOG_LEVEL_DEBUG, __VA_ARGS__)
#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_write(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)

#endif
