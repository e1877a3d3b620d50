content_sources = files(
  'aside.c',
  'background.c',
  'describe.c',
  'edit.c',
  'error.c',
  'file_name.c',
  'folder.c',
  'lettering.c',
  'live_show.c',
  'office.c',
  'preview.c',
  'routes.c',
  'slides.c',
  'spec_writer.c',
  'thumbnail.c',
  'trash.c',
  'tree.c',
  'upkeep.c',
  'upload.c',
)
content_needs = [media]

office_helper = executable(
  'swelter-office',
  files('office/main.c'),
  dependencies: [media, seccomp],
  install: true,
  install_dir: worker_dir,
)
