# The C libraries as programs get them: shared and static, found by pkg-config or CMake.
install_subdir('../include/navpack', install_dir: get_option('includedir'))
notices_folder = get_option('datadir') / 'licenses' / 'navpack'
install_data('../LICENSE', install_dir: notices_folder)

libraries = {
  'navpack-reader': [reader_parts, reader_wraps, 'Streams batches from navpack packs'],
  'navpack': [all_parts, all_wraps, 'Builds and reads navpack packs'],
}
foreach name, spec : libraries
  archives = []
  needed = system_dependencies
  joining = []
  foreach wrap : spec[1]
    if wrap in bundled
      archives += bundled[wrap].get_variable('archive')
    else
      needed += wraps[wrap]
    endif
  endforeach
  if 'zimg' in spec[1] and 'zimg' in bundled
    add_languages('cpp', native: false)
    needed += meson.get_compiler('cpp').find_library(is_linux ? 'stdc++' : 'c++')
    # Or else a C++ program's linker would drop the inline functions that both have.
    joining += '-Wl,--force-group-allocation'
  endif

  if is_linux
    # One object in which only the API's symbols are global, so that the static library cannot
    # clash with a program's own names, or with its own copy of a dependency.
    joined = custom_target(
      input: spec[0] + archives,
      output: name + '-joined.o',
      command: cc.cmd_array() + [
        '-r', '-nostdlib', joining, '-o', '@OUTPUT@', '-Wl,--whole-archive', '@INPUT@',
      ],
    )
    contents = {
      'sources': custom_target(
        input: joined,
        output: name + '.o',
        command: [
          find_program('objcopy'), '--wildcard', '--keep-global-symbol=navpack_*', '@INPUT@', '@OUTPUT@',
        ],
      ),
    }
  else
    contents = {'link_whole': spec[0] + archives}
  endif
  built = library(
    name,
    kwargs: contents,
    dependencies: needed,
    include_directories: '../include',
    link_language: 'c',
    version: meson.project_version(),
    install: true,
  )
  import('pkgconfig').generate(built, description: spec[2])
  set_variable(name.underscorify() + '_public', declare_dependency(
    include_directories: '../include',
    link_with: built,
  ))
endforeach

foreach file : ['navpack-config.cmake', 'navpack-config-version.cmake']
  configure_file(
    input: file + '.in',
    output: file,
    configuration: {
      'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
      'LIBDIR': get_option('prefix') / get_option('libdir'),
      'VERSION': meson.project_version(),
    },
    install_dir: get_option('libdir') / 'cmake' / 'navpack',
  )
endforeach
