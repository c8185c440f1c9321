#!/bin/bash
# Runs in a chroot. Builds the two drivers that Debian's kernel lacks into /built: a camera to feed, and a GPIO chip.
set -euo pipefail
mkdir /built /sources
cd /sources
apt-get download -qq linux-source-6.1 v4l2loopback-dkms
for package in *.deb; do dpkg-deb --extract "$package" .; done

cd /built
cp /sources/usr/src/v4l2loopback-*/v4l2loopback*.[ch] .
tar -xf /sources/usr/src/linux-source-*.tar.xz --strip-components=3 --wildcards \
    '*/drivers/gpio/gpio-sim.c' '*/drivers/gpio/gpiolib.h' '*/kernel/irq/irq_sim.c'
# irq_sim is written to be built in, and uses a function that modules cannot reach.
sed -i 's/handle_simple_irq(irq_to_desc(irqnum))/generic_handle_irq(irqnum)/' irq_sim.c
printf '#include <linux/module.h>\nMODULE_LICENSE("GPL");\n' >>irq_sim.c
echo 'obj-m := v4l2loopback.o gpio-sim.o irq_sim.o' >Kbuild
make --silent -C /lib/modules/*/build M=/built modules
