estimator_parts = [
  executable(
    'swelter-depth',
    files('main.c', 'model.c', 'onnx.c'),
    sandbox_sources,
    dependencies: [media, pixman, seccomp],
    install: true,
    install_dir: worker_dir,
  ),
]

# Where the system has no ONNX Runtime, scripts/depth fetches one, and it goes beside the program.
runtime = meson.project_source_root() / 'build-tools/onnxruntime/libonnxruntime.so'
if not meson.is_cross_build() and import('fs').exists(runtime)
  estimator_parts += custom_target(
    output: 'libonnxruntime.so',
    command: ['cp', runtime, '@OUTPUT@'],
    depend_files: runtime,
    install: true,
    install_dir: worker_dir,
    install_mode: 'rw-r--r--',
  )
endif
