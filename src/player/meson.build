player_lib = static_library(
  'player',
  files('health.c', 'play_order.c', 'player.c', 'pointer.c', 'neighbour.c', 'rotation.c', 'shuffle.c', 'timeline.c'),
  dependencies: [show],
)
player = declare_dependency(link_with: player_lib, dependencies: [show])
