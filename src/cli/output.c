#include "cli/output.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"

/* A device, a pipe or a link is written through, since a rename would replace the thing itself. */
static navpack_status write_through(const char *path, span bytes, navpack_error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return FAIL_SYSTEM(error, "open", path);
    navpack_status status = file_append(fd, path, bytes, error);
    if (status == NAVPACK_OK)
        status = file_finish(&fd, path, error);
    file_close(&fd);
    return status;
}

navpack_status output_write(const char *path, const buffer *contents, navpack_error *error)
{
    const span bytes = buffer_span(contents);
    TRY(buffer_status(contents, error));
    if (!path || strcmp(path, "-") == 0)
        return fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size
                   ? NAVPACK_OK
                   : FAIL_SYSTEM(error, "write", "standard output");
    struct stat info;
    if (lstat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return write_through(path, bytes, error);

    file_path draft;
    TRY(file_path_format(&draft, error, "%s.%d.tmp", path, (int)getpid()));
    navpack_status status = file_write(draft.text, &bytes, 1, error);
    if (status == NAVPACK_OK)
        status = file_rename(draft.text, path, error);
    if (status != NAVPACK_OK && status != NAVPACK_ERROR_CONFLICT)
        unlink(draft.text);
    return status;
}
