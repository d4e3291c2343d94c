extends SceneTree
## Times whole frames of each fight, and fails if their tallies differ. Run it with `--fixed-fps 64`:
## a 64th of a second is exact as a float, so that both fights count time alike.

const FRAMES_PER_SECOND: int = 64
const IDLE_BLOCKS: int = 10_000

var _frames: int = 30 * FRAMES_PER_SECOND


func _initialize() -> void:
	Engine.physics_ticks_per_second = FRAMES_PER_SECOND
	if not OS.get_cmdline_user_args().is_empty():
		_frames = int(OS.get_cmdline_user_args()[0]) * FRAMES_PER_SECOND
	StatWorld.reset(StatRules.from_layers(["res://bench/fight.toml"]))
	var agree: bool = true
	for frames_per_decision: int in [32, 8, 1]:
		agree = await _compare(frames_per_decision) and agree
	var crowd := Node.new()
	for _block: int in IDLE_BLOCKS:
		crowd.add_child(StatBlock.new())
	print("an empty scene: %s" % _describe(await _time(Node.new())))
	print("%d idle blocks: %s" % [IDLE_BLOCKS, _describe(await _time(crowd))])
	print("bench complete" if agree else "the tallies differ")
	quit(0 if agree else 1)


# Says whether the tallies agree.
func _compare(frames_per_decision: int) -> bool:
	print("each fighter decides every %d frames" % frames_per_decision)
	var tallies: Array[String] = []
	var times: Array[Vector2] = []
	for script: String in ["plain_fight", "statblock_fight", "crowd_fight"]:
		var fight: Node = load("res://bench/%s.gd" % script).new()
		fight.frames_per_decision = frames_per_decision
		fight.tree_exiting.connect(func() -> void: tallies.append(fight.tally()))
		times.append(await _time(fight))
		print("  %s: %s; %s" % [script, _describe(times[-1]), tallies[-1]])
		if times.size() > 1:
			var ratio: Vector2 = times[0] / times[-1]
			print("    that is %.1f times as fast by the mean, and %.1f by the median" % [ratio.x, ratio.y])
	return tallies.count(tallies[0]) == tallies.size()


# Gives the mean and the median of a frame's microseconds, and frees the scene.
func _time(scene: Node) -> Vector2:
	await process_frame
	root.add_child(scene)
	await process_frame
	var times := PackedInt64Array()
	var start: int = Time.get_ticks_usec()
	var last: int = start
	for _frame: int in _frames:
		await process_frame
		var now: int = Time.get_ticks_usec()
		times.append(now - last)
		last = now
	scene.free()
	times.sort()
	return Vector2(float(last - start) / _frames, times[_frames >> 1])


func _describe(time: Vector2) -> String:
	return "%.0f µs a frame (median %.0f)" % [time.x, time.y]
