cairo = dependency('cairo', include_type: 'system')
seccomp = dependency('libseccomp', include_type: 'system')
worker_needs = [media, depth, cairo, seccomp]
foreach name : [
  'cgif',
  'fontconfig',
  'freetype2',
  'gio-unix-2.0',
  'harfbuzz',
  'imagequant',
  'libpng',
  'libqrencode',
  'librsvg-2.0',
  'libxml-2.0',
  'pangocairo',
  'pangoft2',
]
  worker_needs += dependency(name, include_type: 'system')
endforeach

subdir('svg')
subdir('table')

sandbox_sources = files(
  'job.c',
  'landlock.c',
  'parent_watch.c',
  'sandbox.c',
  'syscalls.c',
  'system_files.c',
)

# The modules call back into the program.
worker_parts = [
  executable(
    'swelter-worker',
    files(
      'backdrop.c',
      'canvas.c',
      'card.c',
      'clip.c',
      'clip_cost.c',
      'confine.c',
      'copy_maker.c',
      'copy_source.c',
      'data.c',
      'decoder_devices.c',
      'depth_map.c',
      'encode.c',
      'facts.c',
      'fit.c',
      'font_files.c',
      'framing.c',
      'lettering.c',
      'main.c',
      'maps.c',
      'module.c',
      'painter.c',
      'picture.c',
      'qr.c',
      'read_faults.c',
      'request_files.c',
      'source.c',
      'source_open.c',
      'sprite.c',
      'svg.c',
      'table_artwork.c',
      'temporary_file.c',
      'text.c',
      'unused_memory.c',
    ),
    sandbox_sources,
    svg_sources,
    table_sources,
    link_whole: base_lib,
    dependencies: worker_needs,
    export_dynamic: true,
    install: true,
    install_dir: worker_dir,
  ),
]

colour_needs = [
  dependency('lcms2', include_type: 'system'),
  dependency('zimg', version: '>=3.0', include_type: 'system'),
]
colour_map = declare_dependency(
  link_with: static_library(
    'colour_map',
    'colour_map.c',
    'colour_tags.c',
    include_directories: includes,
    dependencies: [glib, libm, colour_needs],
    pic: true,
  ),
  dependencies: colour_needs,
)

modules = {
  'data': {'sources': data_sources, 'needs': data_needs},
  'pdf': {'sources': files('pdf_trim.c'), 'needs': dependency('libqpdf', include_type: 'system')},
  'raster': {
    'sources': files(
      'animation.c',
      'bmp.c',
      'heif_boxes.c',
      'heif_depth.c',
      'jpeg_structure.c',
      'jxl_frames.c',
      'raster.c',
      'still.c',
      'still_colour.c',
    ) + photo_sources,
    'needs': [
      colour_map,
      photo_needs,
      dependency('vips', version: '>=8.14', include_type: 'system'),
      dependency('gdk-pixbuf-2.0', include_type: 'system'),
      dependency('libjpeg', include_type: 'system'),
      dependency('libjxl', include_type: 'system'),
      dependency('libheif', include_type: 'system'),
      dependency('libwebpdemux', include_type: 'system'),
      dependency('zlib', include_type: 'system'),
    ],
  },
}

ffmpeg = []
has_video = true
foreach name : ['libavformat', 'libavcodec', 'libavutil', 'libswscale']
  library = dependency(name, required: get_option('video'), include_type: 'system')
  has_video = has_video and library.found()
  ffmpeg += library
endforeach
if has_video
  video_sources = files(
    'deep_jpeg.c',
    'copy_encoder.c',
    'heif_colour.c',
    'video.c',
    'video_codecs.c',
    'video_colour.c',
    'video_decoder.c',
    'video_file.c',
    'video_frames.c',
    'video_scale.c',
    'video_track.c',
  )
  modules += {
    'video': {'sources': video_sources, 'needs': [colour_map, ffmpeg]},
    'deinterlace': {
      'sources': files('deinterlace.c'),
      'needs': [dependency('libavfilter', include_type: 'system'), ffmpeg],
    },
  }
endif

foreach name, module : modules
  worker_parts += shared_module(
    name,
    module['sources'],
    name_prefix: '',
    include_directories: includes,
    dependencies: [glib, libm, cairo.partial_dependency(compile_args: true), module['needs']],
    install: true,
    install_dir: worker_dir,
  )
endforeach
