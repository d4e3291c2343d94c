extends "printer.gd"
## What the generated calls extend: their variables, their cases, and the reads that are played by hand.

const CUSTOM_HOLD: Dictionary = {
	label = 'Yew "bow"',
	modifiers = [{attribute = "SomeAttribute", operation = "increase", value = 0.25}],
	effects = [{effect = "Aura", magnitude = 1.5, stacks = 2}],
	tags = ["Mood.Calm"],
	abilities = [{ability = "Spare", params = {some_param = 3}}],
}

var rules: StatRules
var hero: StatBlock
var boss: StatBlock
var instance: int
var hold: int
var bulk_run: int
var activation: StatActivation
var answer: Variant
var _events: Array[Dictionary] = []
var _blocks: Array[StatBlock] = []


func _init(given_rules: StatRules) -> void:
	rules = given_rules
	StatWorld.event_raised.connect(_on_event_raised)
	StatWorld.spawned.connect(_on_spawned)


func begin(title: String) -> void:
	line(title)
	StatWorld.reset(rules)
	StatWorld.start_recording()


func finish() -> void:
	var checksum: int = 0x811c9dc5
	for byte: int in StatWorld.stop_recording():
		checksum = ((checksum ^ byte) * 0x01000193) & 0xffffffff
	line("recording")
	print_whole(checksum)
	while not _blocks.is_empty():
		_blocks.pop_back().free()


func take_events() -> Array[Dictionary]:
	var events: Array[Dictionary] = _events
	_events = []
	return events


## Prints the refusal, if there was one.
func went_through() -> bool:
	var refusal: Dictionary = StatWorld.last_refusal()
	if refusal:
		print_text(refusal.message)
	return refusal.is_empty()


func ask_anchor() -> void:
	var anchor: Dictionary = hero.anchor("SomeVital")
	for key: String in ["value", "since", "rate", "max"]:
		print_number(anchor[key])


func ask_explain() -> void:
	var why: Dictionary = hero.explain("SomeAttribute")
	for number: float in [why.base, why.value, why.contributions[0].value]:
		print_number(number)


func ask_can_activate() -> void:
	for ability: String in ["Channel", "Spare"]:
		print_text("-" if hero.can_activate(ability, {target = boss}) else StatWorld.last_refusal().message)


func ask_score() -> void:
	print_number(hero.score("Spare", {target = boss}))


func ask_best_ability() -> void:
	print_id(hero.best_ability(boss).get("ability"))


func ask_drain_activations() -> void:
	for made: Dictionary in StatWorld.drain_activations():
		print_number(made.time)
		print_id(made.activation.ability())
		print_entity(made.target)


func _on_event_raised(event: Dictionary) -> void:
	_events.append(event)


func _on_spawned(block: StatBlock) -> void:
	_blocks.append(block)
