programs += executable('load_files', 'load_files.c', dependencies: media)
programs += shared_module(
  'failing_reads',
  'failing_reads.c',
  name_prefix: '',
  override_options: 'b_sanitize=none',
)
programs += executable('without_calls', 'without_calls.c', dependencies: dependency('libseccomp'))
programs += executable(
  'forbidden_worker',
  'forbidden.c',
  objects: worker_parts[0].extract_all_objects(recursive: false),
  link_args: ['-Wl,--wrap=picture_make', '-Wl,--wrap=landlock_abi'],
  dependencies: worker_needs,
)
if has_video
  programs += shared_module(
    'standin_decoder',
    'standin_decoder.c',
    name_prefix: '',
    dependencies: ffmpeg[1].partial_dependency(compile_args: true, includes: true),
    override_options: 'b_sanitize=none',
  )
endif
programs += shared_module('never_idle', 'never_idle.c', name_prefix: '', override_options: 'b_sanitize=none')
