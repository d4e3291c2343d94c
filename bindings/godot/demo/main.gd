class_name Clearing
extends Node2D
## Sends the waves of goblins, drops their loot, and ends the game.

## The last goblin or the hero has died.
signal ended(is_won: bool)

const CHIEF: PackedScene = preload("res://fighters/chief.tscn")
const GOBLIN: PackedScene = preload("res://fighters/goblin.tscn")
const LOOT: PackedScene = preload("res://things/loot.tscn")
const WAVES: Array[Array] = [
	[GOBLIN, GOBLIN, GOBLIN],
	[GOBLIN, GOBLIN, GOBLIN, GOBLIN, GOBLIN],
	[GOBLIN, GOBLIN, CHIEF, GOBLIN, GOBLIN, GOBLIN],
]
const GATES: Array[Vector2] = [Vector2(930, 200), Vector2(30, 400), Vector2(930, 430), Vector2(30, 180)]
## What every second goblin drops, in turn. An empty name is a potion.
const DROPS: Array[StringName] = [&"MarshBoots", &"EmberRing", &"", &"OakShield", &""]

var _wave: int = 0
var _goblins_left: int = 0
var _kills: int = 0
var _is_over: bool = false

@onready var hero: Hero = %Hero
@onready var _field: Node2D = $Field


func _ready() -> void:
	hero.stats.died.connect(_end.bind(false))
	for button: StatAbilityButton in %Abilities.get_children():
		button.pressed.connect(_use.bind(button.ability))
	if "--self-play" in OS.get_cmdline_user_args():
		add_child(load("res://self_play.gd").new())
	_send_wave()


func _physics_process(_delta: float) -> void:
	for button: StatAbilityButton in %Abilities.get_children():
		if Input.is_action_pressed("ability_" + button.key_text) and button.is_usable():
			_use(button.ability)
	if _is_over and Input.is_action_just_pressed("ui_accept"):
		get_tree().reload_current_scene()


func _use(ability: StringName) -> void:
	if is_instance_valid(hero):
		hero.use(ability)


func _send_wave() -> void:
	var wave: Array = WAVES[_wave]
	_wave += 1
	_goblins_left = wave.size()
	%Wave.text = "Wave %d of %d" % [_wave, WAVES.size()]
	var arrivals: Tween = create_tween()
	arrivals.tween_interval(1.5)
	for index: int in wave.size():
		arrivals.tween_callback(_spawn.bind(wave[index], GATES[index % GATES.size()])).set_delay(0.3)


func _spawn(scene: PackedScene, gate: Vector2) -> void:
	var goblin: Fighter = scene.instantiate()
	goblin.position = gate
	_field.add_child(goblin)
	goblin.stats.died.connect(_on_goblin_died.bind(goblin))


func _on_goblin_died(goblin: Fighter) -> void:
	if _kills % 2 == 0 and _kills < 2 * DROPS.size():
		# A bolt kills in the middle of a physics step, when no area may be added.
		_drop.call_deferred(DROPS[_kills >> 1], goblin.position)
	_kills += 1
	_goblins_left -= 1
	if _goblins_left > 0 or _is_over:
		return
	if _wave < WAVES.size():
		_send_wave()
	else:
		_end(true)


func _drop(item: StringName, place: Vector2) -> void:
	var loot: Loot = LOOT.instantiate()
	loot.item = item
	loot.position = place
	if not item.is_empty():
		loot.taken.connect(_show_item.bind(loot))
	_field.add_child(loot)


func _show_item(loot: Loot) -> void:
	var picture: TextureRect = TextureRect.new()
	picture.texture = loot.texture()
	picture.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	picture.custom_minimum_size = Vector2(36, 36)
	picture.tooltip_text = hero.stats.item_tooltip(loot.item).text
	%Items.add_child(picture)
	%Hint.text = picture.tooltip_text


func _end(is_won: bool) -> void:
	if _is_over:
		return
	_is_over = true
	%Banner.text = "The clearing is safe" if is_won else "The goblins have won"
	%Hint.text = "Press Enter to play again."
	ended.emit(is_won)
