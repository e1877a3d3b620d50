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

fribidi = dependency('fribidi', version: '>=1.0', include_type: 'system')
pixman = dependency('pixman-1', version: '>=0.42', include_type: 'system')
unifont_dir = get_option('unifont_dir')
glyphs = custom_target(
  input: files(
    '../../scripts/make_glyphs.py',
    unifont_dir / 'unifont.hex',
    unifont_dir / 'plane00-combining.txt',
  ),
  output: 'glyphs.c',
  command: [find_program('python3', native: true), '@INPUT@', '@OUTPUT@'],
)

render_lib = static_library(
  'render',
  files(
    'bitmap_font.c',
    'coarse_painter.c',
    'compositor.c',
    'cpu.c',
    'damage.c',
    'depth_painter.c',
    'drip.c',
    'drip_painter.c',
    'fade.c',
    'formats.c',
    'grain.c',
    'kernels.c',
    'layer_painter.c',
    'melt.c',
    'melt_painter.c',
    'overlay_painter.c',
    'picture_painter.c',
    'plain_card.c',
    'plain_text.c',
    'pool.c',
    'renderer.c',
    'sample_margin.c',
    'scene.c',
    'scene_painter.c',
    'scratch.c',
    'steam.c',
    'transition.c',
    'warp.c',
    'warp_groups.c',
    'waves.c',
  ),
  glyphs,
  link_whole: kernel_libs,
  dependencies: [base, fribidi, pixman],
)
render = declare_dependency(link_with: render_lib, dependencies: [base, pixman])
