python = import('python').find_installation(pure: false)

python.extension_module(
  '_native',
  files(
    'allocator.c',
    'arrays.c',
    'batch.c',
    'build.c',
    'features.c',
    'graph.c',
    'module.c',
    'options.c',
    'pack.c',
    'pictures.c',
    'reader.c',
    'records.c',
    'samples.c',
    'score.c',
    'simulator.c',
    'writer.c',
  ),
  dependencies: [navpack_internal, python.dependency(include_type: 'system')],
  limited_api: '3.10',
  subdir: 'navpack',
  install_tag: 'python-runtime',
  install: true,
)

install_subdir(
  'navpack',
  install_dir: python.get_install_dir(),
  install_tag: 'python-runtime',
  exclude_directories: '__pycache__',
)
notices_folder = python.get_install_dir() / 'navpack' / 'licenses'
