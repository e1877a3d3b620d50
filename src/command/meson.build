command = declare_dependency(dependencies: [base])
