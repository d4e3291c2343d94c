extends Node
## Plays the game in the player's place, and checks that each part of it has worked.
## It prints `demo complete` and exits with 0, or names what it missed and exits with 1.

const TIME_LIMIT: float = 180.0
const GOALS: Array[String] = [
	"Firebolt used",
	"FrostNova used",
	"Dash used",
	"SummonWolf used",
	"a goblin at half speed in mud",
	"the hero in mud at full speed, in boots",
	"a goblin burnt",
	"a goblin chilled",
	"a bite of the wolf",
	"the ring's bonus on a bolt",
	"healing at the campfire",
	"the bar at the hero's health",
	"the game won",
]

var _missing: Array[String] = GOALS.duplicate()

@onready var _game: Clearing = get_parent()
@onready var _hero: Hero = _game.hero


func _ready() -> void:
	StatWorld.reseed(1)
	_hero.reads_keys = false
	StatWorld.event_raised.connect(_on_event)
	_game.ended.connect(_finish)


func _physics_process(_delta: float) -> void:
	if StatWorld.now() > TIME_LIMIT:
		_finish(false)
		return
	var foes: Array[Fighter] = _hero.foes()
	_steer()
	_fight(foes)
	_look(foes)


func _steer() -> void:
	var goal: Vector2 = _game.get_node("Field/Campfire").position + Vector2(-45, 10)
	if (
		"the hero in mud at full speed, in boots" in _missing
		and _hero.stats.has_tag("Immune.Status.Debuff.Muddy")
	):
		goal = _game.get_node("Mud").position
	var loot: Node2D = get_tree().get_first_node_in_group("loot")
	if loot != null:
		goal = loot.position
	_hero.steering = (
		_hero.position.direction_to(goal) if _hero.position.distance_to(goal) > 8 else Vector2.ZERO
	)


func _fight(foes: Array[Fighter]) -> void:
	if foes.is_empty():
		return
	if foes.size() >= 4:
		_hero.use("SummonWolf")
	if foes.size() >= 2 and _hero.reaches(foes[1], "FrostNova"):
		_hero.use("FrostNova")
	if _hero.steering != Vector2.ZERO and _hero.distance_to(foes[0]) < 60:
		_hero.use("Dash")
	if _hero.distance_to(foes[0]) < 240:
		_hero.use("Firebolt")


func _look(foes: Array[Fighter]) -> void:
	for foe: Fighter in foes:
		if foe.stats.has_tag("Status.Debuff.Muddy") and _pace(foe) == 0.5:
			_missing.erase("a goblin at half speed in mud")
		if foe.stats.has_tag("Status.Debuff.Chilled") and is_equal_approx(_pace(foe), 0.33):
			_missing.erase("a goblin chilled")
	if _hero.stats in _game.get_node("Mud").blocks() and _pace(_hero) == 1:
		_missing.erase("the hero in mud at full speed, in boots")
	var health: float = _hero.stats.vital_value("Health")
	if health < _hero.stats.vital_max("Health") and _game.get_node("%Health").value == health:
		_missing.erase("the bar at the hero's health")


func _pace(fighter: Fighter) -> float:
	return fighter.stats.value("MoveSpeed") / fighter.stats.base("MoveSpeed")


func _on_event(event: Dictionary) -> void:
	match event.kind:
		&"activated":
			_missing.erase("%s used" % event.ability)
		&"healed" when event.effect == &"Warm" and event.dealt > 0:
			_missing.erase("healing at the campfire")
		&"damaged" when event.effect == &"Burning":
			_missing.erase("a goblin burnt")
		&"damaged" when event.ability == &"Firebolt" and event.after_mitigation == 1.5 * event.requested:
			_missing.erase("the ring's bonus on a bolt")
		&"damaged" when event.source != null and event.source.current_kit() == &"Wolf":
			_missing.erase("a bite of the wolf")


func _finish(is_won: bool) -> void:
	set_physics_process(false)
	if is_won:
		_missing.erase("the game won")
	if _missing.is_empty():
		print("demo complete: %d checks in %.1f s of play" % [GOALS.size(), StatWorld.now()])
	else:
		push_error("the demo has missed: " + ", ".join(_missing))
	get_tree().quit(0 if _missing.is_empty() else 1)
