# These are two folders deep, as the programs are, and so find the worker that was built with them.
programs += executable('load_files', 'load_files.c', dependencies: media)
programs += shared_module(
  'failing_reads',
  'failing_reads.c',
  name_prefix: '',
  override_options: 'b_sanitize=none',
)
