#!/bin/sh
# Installs the named programs from the system's packages, if they are missing.
# Usage: install-packages.sh [postgres] [chromium] [chromium-headless-shell] [pgbouncer] [promtool] [pgrep] [cc] [make]
set -eu

PATH="$PATH:/usr/sbin:/sbin"
OLDEST_POSTGRES=15

say() { echo "fefo: $*" >&2; }
on_path() { command -v "$1" >/dev/null 2>&1; }

# The same places that internal/localdb searches.
has_postgres() {
	if [ -n "${FEFO_POSTGRES_BIN:-}" ]; then
		set -- "$FEFO_POSTGRES_BIN"
	else
		set -- "$(dirname "$(command -v postgres || echo /usr/bin/postgres)")" \
			/usr/lib/postgresql/*/bin /usr/pgsql-*/bin /usr/libexec/postgresql* /usr/lib/postgresql*/bin \
			/usr/local/pgsql/bin /opt/homebrew/opt/postgresql*/bin /usr/local/opt/postgresql*/bin \
			/home/linuxbrew/.linuxbrew/opt/postgresql*/bin /Applications/Postgres.app/Contents/Versions/*/bin
	fi
	for dir; do
		major=$("$dir/postgres" --version 2>/dev/null | sed -n 's/^postgres (PostgreSQL) \([0-9]*\).*/\1/p')
		if [ "${major:-0}" -ge $OLDEST_POSTGRES ]; then return 0; fi
	done
	return 1
}

has() {
	case $1 in
	postgres) has_postgres ;;
	chromium) on_path chromium || on_path chromium-browser || on_path google-chrome ||
		on_path chromium-headless-shell ||
		[ -d "/Applications/Google Chrome.app" ] || [ -d /Applications/Chromium.app ] ;;
	chromium-headless-shell | pgbouncer | promtool | pgrep | cc | make) on_path "$1" ;;
	*) say "unknown program '$1'" && exit 2 ;;
	esac
}

packages_for() {
	case $manager:$1 in
	apt-get:postgres | pacman:postgres | apk:postgres) echo postgresql ;;
	dnf:postgres) echo postgresql-server ;;
	brew:postgres) echo postgresql@17 ;;
	brew:chromium) echo google-chrome ;;
	dnf:promtool) echo /usr/bin/promtool ;;
	*:promtool) echo prometheus ;;
	apt-get:pgrep) echo procps ;;
	*:pgrep) echo procps-ng ;;
	apt-get:cc) echo gcc libc6-dev ;;
	apk:cc) echo gcc musl-dev ;;
	*:cc) echo gcc ;;
	*) echo "$1" ;;
	esac
}

as_root() {
	if [ "$(id -u)" -eq 0 ]; then
		"$@"
	elif on_path sudo; then
		sudo "$@"
	else
		say "this needs root, and there is no sudo. Run as root: $*"
		exit 1
	fi
}

# Debian starts and enables a service when it installs one. Only the programs are wanted here.
apt_install() {
	services=
	for package; do
		case $package in postgresql | pgbouncer | prometheus)
			dpkg -s "$package" >/dev/null 2>&1 || services="$services $package" ;;
		esac
	done
	as_root apt-get -qq update
	if [ ! -e /usr/sbin/policy-rc.d ]; then
		trap 'as_root rm -f /usr/sbin/policy-rc.d' EXIT
		trap 'exit 1' HUP INT TERM
		as_root sh -c 'printf "#!/bin/sh\nexit 101\n" >/usr/sbin/policy-rc.d && chmod 755 /usr/sbin/policy-rc.d'
	fi
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 install -y --no-install-recommends "$@"
	if on_path systemctl; then
		for service in $services; do as_root systemctl disable "$service" || true; done
	fi
}

find_manager() {
	for manager in apt-get dnf pacman apk brew; do
		if on_path $manager; then return; fi
	done
	say "install$missing yourself: none of apt-get, dnf, pacman, apk and brew is here"
	exit 1
}

missing=
for program; do
	has "$program" || missing="$missing $program"
done
[ -n "$missing" ] || exit 0

find_manager
set --
for program in $missing; do
	# shellcheck disable=SC2046 # one program may need several packages
	set -- "$@" $(packages_for "$program")
done
say "missing:$missing. Installing with $manager: $*"
case $manager in
apt-get) apt_install "$@" ;;
dnf) as_root dnf install -y "$@" ;;
pacman) as_root pacman -S --needed --noconfirm "$@" ;;
apk) as_root apk add "$@" ;;
brew) brew install "$@" ;;
esac

for program in $missing; do
	has "$program" && continue
	say "$program is still missing"
	[ "$program" != postgres ] ||
		say "fefo needs PostgreSQL $OLDEST_POSTGRES or later (https://www.postgresql.org/download/); FEFO_POSTGRES_BIN, if set, must name its bin directory"
	exit 1
done
say "installed:$missing"
