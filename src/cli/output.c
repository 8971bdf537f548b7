#include "cli/output.h"

#include <stdio.h>

#include "os/file.h"
#include "os/process.h"

navpack_status output_write(const char *path, const buffer *contents, navpack_error *error)
{
    const span bytes = buffer_span(contents);
    TRY(buffer_status(contents, error));
    if (!path || strcmp(path, "-") == 0)
        return fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size
                   ? NAVPACK_OK
                   : FAIL_SYSTEM(error, "write", "standard output");
    /* A rename would replace a device, a pipe or a link itself. */
    const file_kind kind = file_kind_of_link(path);
    if (kind != FILE_ABSENT && kind != FILE_REGULAR)
        return file_write_through(path, bytes, error);

    file_path draft;
    TRY(file_path_format(&draft, error, "%s.%d.tmp", path, (int)process_id()));
    navpack_status status = file_write(draft.text, &bytes, 1, error);
    if (status == NAVPACK_OK)
        status = file_rename(draft.text, path, error);
    if (status != NAVPACK_OK && status != NAVPACK_ERROR_CONFLICT)
        file_remove(draft.text, NULL);
    return status;
}
