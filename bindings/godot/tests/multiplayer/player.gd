extends Node
## What the client does when the server asks. Each method gives what the client saw.

const Match: GDScript = preload("match.gd")

var _match: Match
var _answers: Array = []
var _goblins_end: Array = []


func _init(scene: Match) -> void:
	_match = scene
	_match.network.confirmed.connect(func(id: int) -> void: _answers.append([id, "confirmed"]))
	_match.network.refused.connect(func(...what: Array) -> void: _answers.append(what))


func look() -> Array:
	await _match.until(func() -> bool: return _match.hero.is_owned() and _match.goblin.is_spawned())
	var gold: Array = [_match.hero.value("Gold"), _match.goblin.value("Gold")]
	return [StatWorld.is_client(), gold, _match.goblin.is_owned(), _match.spy.is_spawned()]


func shoot() -> Array:
	var hits: Array = []
	_match.goblin.damaged.connect(
		func(dealt: float, type: StringName, source: StatBlock) -> void:
			hits.append([dealt, type, source.name])
	)
	var bolt: StatActivation = _match.hero.activate("Bolt", {target = _match.goblin})
	var at_once: Array = [_match.hero.vital_value("Mana"), _match.goblin.vital_value("Health")]
	var answer: Array = await _answer_to(bolt)
	await _match.until(func() -> bool: return not hits.is_empty())
	return [at_once, answer, hits, _match.goblin.vital_value("Health")]


func snipe() -> Array:
	var snipe_shot: StatActivation = _match.hero.activate("Snipe", {target = _match.goblin})
	var at_once: float = _match.hero.vital_value("Mana")
	return [at_once, await _answer_to(snipe_shot), _match.hero.vital_value("Mana")]


func loose_arrow() -> Array:
	var arrow: StatActivation = _match.hero.request("Arrow", {origin = Vector2(3, 4)})
	return [arrow.report_hit(_match.goblin), await _answer_to(arrow)]


func channel_and_cancel() -> Array:
	await _answer_to(_match.hero.activate("Channel"))
	return [_match.hero.cancel("Channel"), _match.hero.running("Channel")]


func step_in_mud() -> float:
	_match.hero.predict_surface("Mud")
	return _match.hero.value("Speed")


func overstep() -> Array:
	var attempts: Array[Callable] = [
		_match.goblin.activate.bind("Bolt", {target = _match.hero}),
		_match.goblin.try_activate.bind("Bolt", _match.hero),
		_match.goblin.request.bind("Bolt", {target = _match.hero}),
		_match.goblin.damage.bind(50),
		_match.hero.set_base.bind("Gold", 999),
	]
	_match.goblin.owner_peer = _match.multiplayer.get_unique_id()
	return attempts.map(_refusal_of)


func meet_latecomer() -> float:
	var wolf: StatBlock = _match.add_block("Wolf", &"")
	await _match.until(func() -> bool: return wolf.is_spawned() and _match.spy.is_spawned())
	return wolf.value("Power")


func see_changes() -> bool:
	var wolf: StatBlock = _match.get_node("Wolf")
	return await _match.until(
		func() -> bool: return not wolf.is_spawned() and StatWorld.rules().has("attribute", "Aim")
	)


func see_loaded_game() -> bool:
	return await _match.until(
		func() -> bool: return _match.goblin.vital_value("Health") == 100 and _match.hero.value("Gold") == 7
	)


func rejoin() -> bool:
	_match.remove_child(_match.network)
	var has_left: bool = not _match.hero.is_spawned()
	_match.add_child(_match.network)
	return has_left and await _match.until(_match.hero.is_owned)


func watch_goblin() -> void:
	_match.goblin.died.connect(func() -> void: _goblins_end.append("died"))
	_match.goblin.despawned.connect(func() -> void: _goblins_end.append("despawned"))


func see_goblins_end() -> Array:
	await _match.until(func() -> bool: return "despawned" in _goblins_end)
	return _goblins_end


func lose_the_hero() -> StringName:
	await _match.until(func() -> bool: return _match.hero.is_spawned() and not _match.hero.is_owned())
	return _refusal_of(_match.hero.activate.bind("Arrow"))


func _refusal_of(attempt: Callable) -> StringName:
	attempt.call()
	return StatWorld.last_refusal().get("kind", &"")


func _answer_to(activation: StatActivation) -> Array:
	var id: int = activation.request_id()
	var is_its: Callable = func(answer: Array) -> bool: return answer[0] == id
	await _match.until(_answers.any.bind(is_its))
	return _answers.filter(is_its)[0].slice(1)
