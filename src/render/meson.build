# Each vector set is a library of its own, so that its flags reach no code that every box runs.
family = host_machine.cpu_family()
kernel_sets = {}
if family in ['x86', 'x86_64']
  kernel_sets = {'sse2': ['-msse2'], 'avx2': ['-mavx2']}
elif family == 'aarch64'
  kernel_sets = {'neon': []}
elif family == 'arm' and cc.get_define('__ARM_PCS_VFP') != ''
  kernel_sets = {'neon': ['-march=armv7-a', '-mfpu=neon']}
endif
kernel_libs = []
foreach name, flags : kernel_sets
  kernel_libs += static_library(
    name,
    f'kernels_@name@.c',
    c_args: flags,
    include_directories: includes,
  )
endforeach

render_lib = static_library(
  'render',
  files(
    'compositor.c',
    'damage.c',
    'formats.c',
    'kernels.c',
    'overlays.c',
    'passage.c',
    'pool.c',
    'reach.c',
    'renderer.c',
    'scene.c',
    'slide.c',
    'transition.c',
    'warp.c',
    'waves.c',
  ),
  link_whole: kernel_libs,
  dependencies: [base],
)
render = declare_dependency(link_with: render_lib, dependencies: [base])
