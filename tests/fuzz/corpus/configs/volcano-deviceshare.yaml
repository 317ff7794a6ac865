actions: allocate
tiers:
  - plugins:
      - name: deviceshare
        arguments:
          deviceshare.VGPUEnable: true
          deviceshare.NodeLockEnable: false
          deviceshare.GPUSharingEnable: false
          deviceshare.SchedulePolicy: binpack
